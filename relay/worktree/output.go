package worktree

import "strings"

// Lines is a writer for a setup's output, which arrives in whole lines. It calls itself with each one.
type Lines func(line string)

func (each Lines) Write(p []byte) (int, error) {
	for line := range strings.Lines(string(p)) {
		each(strings.TrimSuffix(line, "\n"))
	}
	return len(p), nil
}
