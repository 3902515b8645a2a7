package proc

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"syscall"
)

// StartedWith reports whether a process was started with a NAME=value entry in its environment.
func StartedWith(pid int, entry string) bool {
	return slices.ContainsFunc(bytes.Split(environment(pid), []byte{0}), func(have []byte) bool {
		return string(have) == entry
	})
}

// End asks processes to exit, kills those that do not, and waits until they have gone.
func End(ctx context.Context, pids []int) error {
	gone := func(pid int) bool {
		_, running := Inspect(pid)
		return !running
	}
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		for _, pid := range pids {
			_ = syscall.Kill(pid, signal)
		}
		if Until(ctx, 2*grace, func() bool {
			pids = slices.DeleteFunc(pids, gone)
			return len(pids) == 0
		}) {
			return nil
		}
	}
	return fmt.Errorf("pid %d does not exit: end it yourself", pids[0])
}

// EndStartedWith ends the processes in a folder that were started with a NAME=value entry. It spares a daemon and our
// own lineage, which one of them may have started.
func EndStartedWith(ctx context.Context, dir, entry string, daemon int) error {
	inside, err := Inside(ctx, dir)
	if err != nil {
		return fmt.Errorf("the processes in %s cannot be listed: %w", dir, err)
	}
	spared := append(Lineage(os.Getpid()), daemon)
	var pids []int
	for _, p := range inside {
		if !slices.Contains(spared, p.PID) && StartedWith(p.PID, entry) {
			pids = append(pids, p.PID)
		}
	}
	return End(ctx, pids)
}
