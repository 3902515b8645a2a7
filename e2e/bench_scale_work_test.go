//go:build e2e && linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"handoff-tui/internal/proc"
	"handoff-tui/internal/testbed"
)

// BenchmarkLanded gives the CPU time that rows take which have landed in each way, children included.
func BenchmarkLanded(b *testing.B) {
	var table figures
	var columns []string
	for _, rows := range []int{1000, 3000, 10000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			columns = append(columns, fmt.Sprint(rows, " rows"))
			for _, fate := range []testbed.Fate{testbed.TornDown, testbed.FastForwarded, testbed.Merged, testbed.Squashed} {
				b.Run(string(fate), func(b *testing.B) { landedRows(b, rows, fate, &table) })
			}
		})
	}
	table.print(columns...)
}

func landedRows(b *testing.B, rows int, fate testbed.Fate, table *figures) {
	bed := standinBed(b)
	bed.SeedSessions(bed.SeedWork(rows, fate))
	for _, cache := range []string{"an empty cache", "a full cache"} {
		term := bed.Terminal(bed.Repo, benchCols, benchRows, product)
		term.Wait("✓ landed")
		started := cpuAtRest(b, term.PID())
		table.add(fmt.Sprintf("%s: a start with %s, ms of CPU", fate, cache), ms(started))
		if cache == "a full cache" {
			bed.Commit(bed.Repo, "later.txt", "later\n")
			// Only the sweep, every 15 s, looks at a repository without open work. A new file among the jobs brings it on.
			bed.Write(filepath.Join(bed.ConfigDir, "jobs", "sweep-now"), "")
			table.add(fmt.Sprintf("%s: a commit on the base, ms of CPU", fate), ms(cpuAtRest(b, term.PID())-started))
		}
		term.Send("q")
		term.Exit()
	}
	expectVerdicts(b, bed.Run(bed.Repo, product, "status").Stdout, "✓ landed", rows)
}

// cpuAtRest is cpuTime once a process has had no child and next to no work for a second.
func cpuAtRest(b *testing.B, pid int) time.Duration {
	const looks, idle = 10, 60 * time.Millisecond
	for {
		before, children := cpuTime(b, pid), false
		for range looks {
			time.Sleep(time.Second / looks)
			children = children || hasChildren(pid)
		}
		if cpuTime(b, pid)-before <= idle && !children {
			return before
		}
	}
}

func hasChildren(pid int) bool {
	entries, _ := os.ReadDir("/proc")
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		other, _ := strconv.Atoi(entry.Name())
		info, alive := proc.Inspect(other)
		return alive && info.Parent == pid
	})
}

func expectVerdicts(b *testing.B, status, verdict string, want int) {
	if got := strings.Count(status, verdict); got != want {
		b.Fatalf("%d rows are %q, want %d:\n%.2000s", got, verdict, want, status)
	}
}

// BenchmarkColdStatus gives the CPU time of `status` with an empty cache, children included.
func BenchmarkColdStatus(b *testing.B) {
	var table figures
	for _, size := range []struct {
		rows int
		fate testbed.Fate
	}{{200, testbed.InWorktree}, {2000, testbed.Unlanded}} {
		b.Run(string(size.fate), func(b *testing.B) {
			bed := standinBed(b)
			bed.SeedSessions(bed.SeedWork(size.rows, size.fate))
			before := cpuOfChildren(b)
			status := bed.Run(bed.Repo, product, "status").Stdout
			table.add(fmt.Sprint(size.rows, " branches, ", size.fate), ms(cpuOfChildren(b)-before))
			expectVerdicts(b, status, "▲ ready", size.rows)
		})
	}
	table.print("ms of CPU")
}

// cpuOfChildren is the CPU time of all the programs that have been run to their end.
func cpuOfChildren(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
