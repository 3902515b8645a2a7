package git

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Exclude keeps paths out of `git status` in every worktree of the repository, without touching a tracked file.
func (c Checkout) Exclude(patterns ...string) error {
	path := filepath.Join(c.Common, "info", "exclude")
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	have := strings.Split(string(data), "\n")
	missing := slices.DeleteFunc(slices.Clone(patterns), func(p string) bool { return slices.Contains(have, p) })
	if len(missing) == 0 {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString("\n" + strings.Join(missing, "\n") + "\n")
	return errors.Join(err, file.Close())
}
