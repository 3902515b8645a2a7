package proc

import "slices"

// Info is what the kernel says of a process.
type Info struct {
	Parent  int
	Start   string // tells it from a later process with the same pid
	Stopped bool   // by a signal

	Terminal   int  // the device number of its controlling terminal
	Foreground bool // what is typed in that terminal goes to its process group
}

// Alive inspects a pid and reports whether it is still the process that started at start.
func Alive(pid int, start string) (Info, bool) {
	info, ok := Inspect(pid)
	return info, ok && sameStart(info.Start, start)
}

// HasKeyboard reports whether a process runs below a terminal's first one, and gets what is typed in that terminal. One
// that is suspended does not, nor one in a terminal that an editor has opened.
func HasKeyboard(pid, first int) bool {
	info, alive := Inspect(pid)
	terminal, _ := Inspect(first)
	return alive && info.Foreground && !info.Stopped && info.Terminal == terminal.Terminal &&
		slices.Contains(Lineage(pid), first)
}

// Lineage lists a pid, its parent's, and so on.
func Lineage(pid int) []int {
	var pids []int
	for pid > 1 {
		pids = append(pids, pid)
		info, _ := Inspect(pid)
		pid = info.Parent
	}
	return pids
}
