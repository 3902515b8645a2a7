package proc

import (
	"context"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

// processes lists the user's own. Without cgo, only lsof can tell their current folders.
func processes(ctx context.Context) ([]Process, error) {
	out, err := Run(ctx, Command{
		Path:    "/usr/sbin/lsof",
		Args:    []string{"-a", "-w", "-d", "cwd", "-u", strconv.Itoa(os.Getuid()), "-F", "pcn"},
		Dir:     "/",
		Env:     []string{"LC_ALL=en_US.UTF-8"}, // in the C locale it would escape the letters of other scripts
		Timeout: 15 * time.Second,
	})
	if len(out) > 0 { // it exits 1 when any process has gone while it looked
		err = nil
	}
	return ParseLsof(string(out)), err
}

// environment holds a process's arguments and then its variables, separated by zero bytes. It is empty for one that we
// may not read.
func environment(pid int) []byte {
	data, _ := unix.SysctlRaw("kern.procargs2", pid)
	return data
}
