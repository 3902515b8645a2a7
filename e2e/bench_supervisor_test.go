//go:build e2e && linux

package e2e

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"
)

// BenchmarkSupervisor measures the detached supervisor, with its subprocesses, while ten real sessions work.
func BenchmarkSupervisor(b *testing.B) {
	const window = time.Minute
	bed := realBed(b)
	bed.Allow("Bash")
	bed.AllowSupervisor()
	for i := range 10 {
		name := fmt.Sprint("busy-", i)
		file := bed.Write(filepath.Join(bed.Home, name+".md"), benchHandoff(name, "tick:600"))
		if r := bed.Run(bed.Repo, product, "relay", "--name", name, file); r.Code != 0 {
			b.Fatal(r.Stderr)
		}
	}
	time.Sleep(10 * time.Second)
	pid := bed.Supervisor().PID
	var table figures
	table.add("CPU with 10 working, % of a core", cpuShares(b, window, pid)[0])
	table.add("resident memory, MB", residentMB(b, pid))
	table.add("of that not the binary's pages, MB", statusNumber(b, pid, "RssAnon")*1024/1e6)
	table.add("its peak, MB", statusNumber(b, pid, "VmHWM")*1024/1e6)
	table.print("`handoff-tui supervise`")
}
