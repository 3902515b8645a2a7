package testbed

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"handoff-tui/internal/proc"
	"handoff-tui/internal/standin"
	"handoff-tui/internal/testbed/fakecodex"
)

// CodexHome is the config folder of the bed's Codex.
func (b *Bed) CodexHome() fakecodex.Home { return fakecodex.HomeOf(b.Home) }

// AddCodex puts a codex on the bed's PATH, which trusts Repo: the fake, unless the bed has RealCodex. Its daemon ends
// with the test.
func (b *Bed) AddCodex() {
	b.t.Helper()
	program, config := links[standin.Name], ""
	if b.RealCodex != nil {
		program, config = b.RealCodex()
	}
	b.must(os.Symlink(program, filepath.Join(b.Bin, fakecodex.Name)))
	b.Write(b.CodexHome().Path("config.toml"), config+fakecodex.TrustEntry(b.Repo))
}

// KillCodex kills the daemon of Codex if one runs, and waits until it has gone.
func (b *Bed) KillCodex() {
	b.t.Helper()
	if pid := b.CodexHome().Daemon(); pid != 0 {
		_ = syscall.Kill(pid, syscall.SIGKILL) // it may have just ended
		proc.Until(context.Background(), patience, func() bool {
			threads, _ := os.ReadDir(fmt.Sprint("/proc/", pid, "/task")) // its last one closes its files
			return b.CodexHome().Daemon() != pid && len(threads) <= 1
		})
	}
}
