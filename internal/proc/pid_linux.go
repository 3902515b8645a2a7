package proc

import (
	"bytes"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// The first clock runs while the machine sleeps and the second does not.
const clockWithSleep, clockWithoutSleep = unix.CLOCK_BOOTTIME, unix.CLOCK_MONOTONIC

// Inspect reports on a running process. A zombie is not one.
func Inspect(pid int) (Info, bool) {
	// Raw calls, since os.ReadFile doubles their number and this runs for every worker every second.
	fd, err := unix.Open("/proc/"+strconv.Itoa(pid)+"/stat", unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return Info{}, false
	}
	var buffer [1024]byte
	n, _ := unix.Read(fd, buffer[:])
	_ = unix.Close(fd)
	stat := buffer[:max(n, 0)]

	// The fields are counted from the end of the name, which may hold spaces and brackets.
	const state, parent, group, terminal, foregroundGroup, start = 0, 1, 2, 4, 5, 19
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= start || fields[state] == "Z" || fields[state] == "X" {
		return Info{}, false
	}
	ppid, _ := strconv.Atoi(fields[parent])
	device, _ := strconv.Atoi(fields[terminal])
	return Info{
		Parent:     ppid,
		Start:      fields[start],
		Stopped:    fields[state] == "T",
		Terminal:   device,
		Foreground: fields[group] == fields[foregroundGroup],
	}, true
}

func sameStart(seen, recorded string) bool { return seen == recorded }
