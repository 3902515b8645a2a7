package proc

// Info is what the kernel says of a process.
type Info struct {
	Parent  int
	Start   string // tells it from a later process with the same pid
	Stopped bool   // by a signal or a debugger
}

// Alive inspects a pid and reports whether it is still the process that started at start.
func Alive(pid int, start string) (Info, bool) {
	info, ok := Inspect(pid)
	return info, ok && sameStart(info.Start, start)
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
