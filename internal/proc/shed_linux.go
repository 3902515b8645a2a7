package proc

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"golang.org/x/sys/unix"
)

// ShedMemory is for a process that goes on to wait. It returns its spare heap, and unmaps the code and constants that
// it has touched so far, most of them only to start. The kernel maps again those that are still used.
func ShedMemory() {
	smaps, _ := os.ReadFile("/proc/self/smaps")
	ranges := cleanRanges(string(smaps))
	debug.FreeOSMemory()
	for _, r := range ranges {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, r.start, r.end-r.start, unix.MADV_DONTNEED)
	}
}

type addressRange struct{ start, end uintptr }

// cleanRanges lists the read-only mappings of files in which no page differs from the file, as a relocated one would.
func cleanRanges(smaps string) []addressRange {
	var ranges []addressRange
	var candidate addressRange
	readOnlyFile, copied := false, false
	for line := range strings.Lines(smaps) {
		switch fields := strings.Fields(line); {
		case len(fields) < 2:
		case !strings.HasSuffix(fields[0], ":"):
			_, err := fmt.Sscanf(fields[0], "%x-%x", &candidate.start, &candidate.end)
			isFile := len(fields) > 5 && strings.HasPrefix(fields[5], "/")
			readOnlyFile = err == nil && isFile && (fields[1] == "r--p" || fields[1] == "r-xp")
		case fields[0] == "Anonymous:":
			copied = fields[1] != "0"
		case fields[0] == "Swap:" && fields[1] == "0" && readOnlyFile && !copied:
			ranges = append(ranges, candidate)
		}
	}
	return ranges
}
