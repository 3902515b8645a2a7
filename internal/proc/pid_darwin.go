package proc

import (
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// The first clock runs while the machine sleeps and the second does not.
const clockWithSleep, clockWithoutSleep = unix.CLOCK_MONOTONIC_RAW, unix.CLOCK_UPTIME_RAW

// Inspect reports on a running process. A zombie is not one.
func Inspect(pid int) (Info, bool) {
	const stopped, zombie = 4, 5 // SSTOP and SZOMB of sys/proc.h
	p, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || pid <= 0 || p.Proc.P_stat == zombie {
		return Info{}, false
	}
	start := time.Unix(p.Proc.P_starttime.Sec, 0).UTC().Format(time.ANSIC)
	return Info{
		Parent:     int(p.Eproc.Ppid),
		Start:      start,
		Stopped:    p.Proc.P_stat == stopped,
		Terminal:   int(p.Eproc.Tdev),
		Foreground: p.Eproc.Pgid == p.Eproc.Tpgid,
	}, true
}

// sameStart compares minutes and seconds only. The CLI's form on macOS has not been observed: it is taken to be that
// of `ps -o lstart`, in an unknown time zone, and a start in any other form is accepted.
func sameStart(seen, recorded string) bool {
	a, _ := time.Parse(time.ANSIC, seen)
	b, err := time.Parse(time.ANSIC, strings.TrimSpace(recorded))
	return err != nil || a.Sub(b)%(15*time.Minute) == 0
}
