//go:build e2e && linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/testbed"
)

// BenchmarkPeer measures the dashboard beside `claude agents`, on the same real sessions.
func BenchmarkPeer(b *testing.B) {
	const window = time.Minute
	bed := realBed(b)
	bed.Allow("Bash(git *)", "Bash(echo *)", "Write")
	bed.AllowSupervisor()
	inWorktree := func(name, scenario string) string {
		file := bed.Write(filepath.Join(bed.Home, name+".md"), benchHandoff(name, scenario))
		r := bed.Run(bed.Repo, product, "relay", "--name", name, file)
		if r.Code != 0 {
			b.Fatal(r.Stderr)
		}
		return strings.Fields(r.Stdout)[0]
	}
	quiet := func(ready int) {
		bed.Until("the sessions are quiet", func() bool {
			out := bed.Run(bed.Repo, product, "status").Stdout
			settled := strings.Count(out, "ready") == ready && strings.Count(out, "needs-you") == 2
			return settled && !strings.Contains(out, "working")
		})
		time.Sleep(10 * time.Second) // the daemon is still starting a spare worker
	}
	var table figures
	compare := func(name string, peer, ours float64) {
		table.add(name, peer)
		table.add(name, ours)
		table.add(name, peer/ours)
	}
	compareList := func(sessions string) {
		compare(
			"the list as JSON, "+sessions+", ms",
			ms(timeCommand(b, bed, 21, "claude", "agents", "--json", "--all")),
			ms(timeCommand(b, bed, 21, product, "status", "--json")),
		)
	}
	bed.Start(bed.Repo, "finished", "text")
	bed.Start(bed.Repo, "asking", "ask")
	bed.Start(bed.Repo, "permission", "permission")
	quiet(0)
	compareList("of 3 sessions without a branch")
	inWorktree("pushed-a", "commit:a")
	inWorktree("pushed-b", "commit:b")
	quiet(2)
	compareList("with 2 more in worktrees")
	compare(
		"first rows on screen, ms",
		ms(firstRows(bed, "pushed-a", "\x1b", "claude", "agents")),
		ms(firstRows(bed, "pushed-a", "q", product)),
	)

	peer := bed.Terminal(bed.Repo, benchCols, benchRows, "claude", "agents")
	ours := bed.Terminal(bed.Repo, benchCols, benchRows, product)
	peer.Wait("pushed-a")
	ours.Wait("pushed-a", "approve Bash")
	time.Sleep(10 * time.Second)
	compareLoad := func(sessions string) {
		pids := productPIDs()
		shares := cpuShares(b, window, append([]int{peer.PID()}, pids...)...)
		var share, memory float64
		for i, pid := range pids {
			share += shares[i+1]
			memory += residentMB(b, pid)
		}
		compare("CPU with "+sessions+", % of a core", shares[0], share)
		compare("resident memory with "+sessions+", MB", residentMB(b, peer.PID()), memory)
	}
	compareLoad("5 idle sessions")

	var delays [2][]time.Duration
	for i := range runs {
		for side, delay := range stateChange(bed, fmt.Sprint("g", i), time.Duration(i)*230*time.Millisecond, peer, ours) {
			delays[side] = append(delays[side], delay)
		}
	}
	middle := func(side int) float64 { return ms(slices.Sorted(slices.Values(delays[side]))[runs/2]) }
	compare("a state change to the screen, ms", middle(0), middle(1))

	var workers []string
	for i := range 10 {
		workers = append(workers, inWorktree(fmt.Sprint("busy-", i), "tick:600"))
	}
	time.Sleep(10 * time.Second)
	compareLoad("10 more working")
	table.print("`claude agents`", "handoff-tui", "ratio")
	crash(b, bed, ours, workers)
}

// productPIDs lists every process of handoff-tui in the sandbox: dashboards, the supervisor and hooks.
func productPIDs() []int {
	var pids []int
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		program, _ := os.Readlink("/proc/" + entry.Name() + "/exe")
		if pid, err := strconv.Atoi(entry.Name()); err == nil && filepath.Base(program) == product {
			pids = append(pids, pid)
		}
	}
	return pids
}

// stateChange times each terminal from the CLI's writing of a job's file to the result on its screen. The offset keeps
// the samples from falling in step with anything that polls.
func stateChange(bed *testbed.Bed, gate string, offset time.Duration, terminals ...*testbed.Terminal) []time.Duration {
	id := bed.Start(bed.Repo, gate, "gate:"+gate)
	time.Sleep(4*time.Second + offset)
	seen := make([]time.Time, len(terminals))
	var group sync.WaitGroup
	for i, term := range terminals {
		group.Go(func() {
			term.Wait("gate " + gate + " opened")
			seen[i] = time.Now()
		})
	}
	bed.Open(gate)
	group.Wait()
	// The timeline is written once, with the state; the state file may be written again.
	written := filestamp.Of(filepath.Join(bed.ConfigDir, "jobs", id, "timeline.jsonl")).Time()
	bed.Run(bed.Repo, "claude", "rm", id)
	delays := make([]time.Duration, len(seen))
	for i, at := range seen {
		delays[i] = at.Sub(written)
	}
	return delays
}

func crash(b *testing.B, bed *testbed.Bed, ours *testbed.Terminal, workers []string) {
	pids := make([]int, len(workers))
	for i, id := range workers {
		pids[i] = bed.WorkerPID(id)
	}
	daemon, killed := bed.DaemonPID(), time.Now()
	if err := syscall.Kill(daemon, syscall.SIGKILL); err != nil {
		b.Fatal(err)
	}
	ours.Wait("daemon down")
	shown := time.Since(killed)
	ours.Wait("adopted")
	adopted := time.Since(killed)
	time.Sleep(70*time.Second - adopted)
	kept := 0
	for i, id := range workers {
		if bed.LiveWorker(id) == pids[i] {
			kept++
		}
	}
	fmt.Printf("\nA killed daemon showed after %.0f ms and was replaced after %.0f ms; ", ms(shown), ms(adopted))
	fmt.Printf("70 s later %d of %d workers ran under their old pids.\n", kept, len(workers))
}
