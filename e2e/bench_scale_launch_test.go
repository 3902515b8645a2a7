//go:build e2e && linux

package e2e

import (
	"fmt"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"handoff-tui/internal/standin"
	"handoff-tui/internal/testbed"
)

// BenchmarkEightLaunches starts eight sessions at once on the real CLI, until each command has returned. The CLI makes
// a worktree for each too. Its daemon runs already.
func BenchmarkEightLaunches(b *testing.B) {
	var table figures
	launchers := []func(bed *testbed.Bed, name string) []string{
		func(_ *testbed.Bed, name string) []string {
			return []string{standin.Name, "--bg", "--name", name, "--worktree", name, "--", "SCENARIO:text"}
		},
		func(bed *testbed.Bed, name string) []string {
			return []string{product, "relay", bed.Write(filepath.Join(bed.Home, name+".md"), benchHandoff(name, "text"))}
		},
	}
	for i, launcher := range launchers {
		b.Run(fmt.Sprint(i), func(b *testing.B) {
			bed := realBed(b)
			bed.Allow()
			bed.WorkerPID(bed.Start(bed.Repo, "first", "text"))
			var commands [][]string
			for n := range 8 {
				commands = append(commands, launcher(bed, fmt.Sprint("task-", n)))
			}
			before, start := cpuOfChildren(b), time.Now()
			var launching sync.WaitGroup
			for _, argv := range commands {
				launching.Go(func() {
					if r := bed.Run(bed.Repo, argv...); r.Code != 0 {
						b.Errorf("%q exited %d: %s", argv, r.Code, r.Stderr)
					}
				})
			}
			launching.Wait()
			table.add("until the commands have returned, ms", ms(time.Since(start)))
			spent := cpuOfChildren(b) - before
			for _, row := range bed.Rows() {
				bed.WorkerPID(row.ID)
			}
			table.add("until each session has a process, ms", ms(time.Since(start)))
			table.add("CPU of the commands, ms", ms(spent))
		})
	}
	table.print("`claude --bg`", "`relay`")
}
