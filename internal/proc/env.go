package proc

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Env is an environment in the form of os.Environ. A later entry overrides an earlier one.
type Env []string

// Get is the value of a variable, or "".
func (e Env) Get(name string) string {
	for _, entry := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// With returns a copy that also holds the given NAME=value entries.
func (e Env) With(entries ...string) Env { return slices.Concat(e, entries) }

// Without returns a copy that lacks the named variables.
func (e Env) Without(names ...string) Env {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, name)
	})
}

// Find is the path of a program on this environment's PATH, or "". Relative PATH entries are passed over, so that a
// repository cannot supply the program.
func (e Env) Find(program string) string {
	for _, dir := range filepath.SplitList(e.Get("PATH")) {
		path := filepath.Join(dir, program)
		if info, err := os.Stat(path); err == nil && filepath.IsAbs(path) && !info.IsDir() && info.Mode()&0o111 != 0 {
			return path
		}
	}
	return ""
}
