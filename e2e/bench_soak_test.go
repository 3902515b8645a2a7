//go:build e2e && linux

package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"handoff-tui/internal/testbed"
)

var soak = flag.Duration("soak", 0, "how long BenchmarkSoak runs; it is skipped without this")

// BenchmarkSoak keeps a dashboard open while stand-in sessions start, stream, die and are removed, and while keys are
// pressed.
func BenchmarkSoak(b *testing.B) {
	if *soak == 0 {
		b.Skip("give -soak 30m")
	}
	const samples, kept = 6, 12
	bed := standinBed(b)
	bed.Allow("Bash", "Write")
	term := bed.Terminal(bed.Repo, benchCols, benchRows, product)
	var table figures
	var columns, ids []string
	start := time.Now()
	for n := 0; len(columns) < samples; n++ {
		name := fmt.Sprint("soak-", n)
		scenario := []string{"tick:20", "commit:" + name, "long:400", "loop", "permission", "tick:600"}[n%6]
		file := bed.Write(".claude/handoffs/"+name+".md", benchHandoff(name, scenario))
		r := bed.Run(bed.Repo, product, "relay", file)
		if r.Code != 0 {
			b.Fatal(r.Stderr)
		}
		ids = append(ids, strings.Fields(r.Stdout)[0])
		if pid := bed.LiveWorker(ids[len(ids)/2]); n%5 == 4 && pid != 0 {
			_ = syscall.Kill(pid, syscall.SIGKILL) // it may have ended by itself
		}
		if len(ids) > kept {
			bed.Run(bed.Repo, product, "stop", ids[0])
			bed.Run(bed.Repo, product, "land", ids[0], "--no-gate", "--yes") // refused for those without a commit
			bed.Run(bed.Repo, product, "cleanup", ids[0], "--yes")
			_ = os.Remove(filepath.Join(bed.Repo, ".claude", "handoffs", fmt.Sprint("soak-", n-kept, ".md")))
			ids = ids[1:]
		}
		for _, key := range []string{"j", "\t", "j", "2", "1", "k"} {
			term.Send(key)
			time.Sleep(500 * time.Millisecond)
		}
		if due := *soak * time.Duration(len(columns)+1) / samples; time.Since(start) >= due {
			columns = append(columns, due.String())
			table.add("sessions launched", float64(n+1))
			sample(b, term.PID(), &table)
		}
	}
	table.print(columns...)
	fresh := bed.Terminal(bed.Repo, benchCols, benchRows, product)
	fresh.Wait("soak-")
	time.Sleep(3 * time.Second)
	fmt.Printf(
		"\nIt ended with %d goroutines, and a dashboard opened beside it had %d.\n",
		goroutines(b, term),
		goroutines(b, fresh),
	)
}

func sample(b *testing.B, pid int, table *figures) {
	files, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	children := 0
	for _, list := range lists {
		data, _ := os.ReadFile(list)
		children += len(strings.Fields(string(data)))
	}
	table.add("resident memory, MB", residentMB(b, pid))
	table.add("threads", statusNumber(b, pid, "Threads"))
	table.add("file descriptors", float64(len(files)))
	table.add("child processes", float64(children))
}

// goroutines ends a dashboard, and counts the stacks that the runtime then prints.
func goroutines(b *testing.B, term *testbed.Terminal) int {
	if err := syscall.Kill(term.PID(), syscall.SIGQUIT); err != nil {
		b.Fatal(err)
	}
	term.Exit()
	return strings.Count(term.Raw(), " gp=0x")
}
