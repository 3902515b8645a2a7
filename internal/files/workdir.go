package files

import (
	"os"
	"strings"
	"syscall"
)

// WorkingDir is os.Getwd with the folder's true letter case. On a volume that ignores case, as on macOS, the shell's
// $PWD is as the user typed it, while git and the agents report the true spelling.
func WorkingDir() (string, error) {
	typed, err := os.Getwd()
	if err != nil {
		return "", err
	}
	physical, err := syscall.Getwd()
	if err != nil {
		return "", err
	}
	return trueSpelling(typed, Resolve(typed), physical), nil
}

// trueSpelling keeps the path as typed, links and all, unless it resolves to the kernel's in another case.
func trueSpelling(typed, resolved, physical string) string {
	if resolved != physical && strings.EqualFold(resolved, physical) {
		return physical
	}
	return typed
}
