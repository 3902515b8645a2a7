package proc

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"

	"handoff-tui/internal/files"
)

// Process is a running program with its current folder.
type Process struct {
	PID       int
	Name, Dir string
}

// Inside lists the other processes whose current folder is dir or lies below it. Dir has its links resolved.
func Inside(ctx context.Context, dir string) ([]Process, error) {
	all, err := processes(ctx)
	return slices.DeleteFunc(all, func(p Process) bool { return p.PID == os.Getpid() || !files.Within(p.Dir, dir) }), err
}

// ParseLsof reads the output of `lsof -d cwd -F pcn`, in which each line starts with the letter of its field.
func ParseLsof(out string) []Process {
	var found []Process
	var p Process
	for line := range strings.SplitSeq(out, "\n") {
		if line == "" {
			continue
		}
		switch value := line[1:]; line[0] {
		case 'p':
			p.PID, _ = strconv.Atoi(value)
		case 'c':
			p.Name = value
		case 'n':
			p.Dir = value
			found = append(found, p)
		}
	}
	return found
}
