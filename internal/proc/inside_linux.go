package proc

import (
	"context"
	"os"
	"strconv"
	"strings"
)

// processes lists those whose current folder we may read.
func processes(context.Context) ([]Process, error) {
	entries, err := os.ReadDir("/proc")
	var found []Process
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if dir, err := os.Readlink("/proc/" + entry.Name() + "/cwd"); err == nil {
			name, _ := os.ReadFile("/proc/" + entry.Name() + "/comm")
			found = append(found, Process{PID: pid, Name: strings.TrimSpace(string(name)), Dir: dir})
		}
	}
	return found, err
}

// environment holds a process's variables, separated by zero bytes. It is empty for one that we may not read.
func environment(pid int) []byte {
	data, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/environ")
	return data
}
