package worktree

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"handoff-tui/internal/files"
)

// partSuffix marks a copy in progress. A file gets its own name only once it is whole.
const partSuffix = ".handoff-tui-part"

// copyAll makes paths in one working tree what they are in another, where they may also have been deleted.
func copyAll(fromDir, toDir string, paths []string) error {
	to, err := os.OpenRoot(toDir)
	if err != nil {
		return err
	}
	defer func() { _ = to.Close() }()
	// Removals come first, since a file may have given way to a folder, or a folder to a file.
	for _, path := range paths {
		if err := to.RemoveAll(path); err != nil && !errors.Is(err, syscall.ENOTDIR) {
			return err
		}
	}
	for _, path := range paths {
		if err := copyWhole(filepath.Join(fromDir, path), to, path); err != nil {
			return err
		}
	}
	return nil
}

func copyWhole(source string, to *os.Root, path string) error {
	if err := files.Copy(source, to, path+partSuffix); err != nil {
		return errors.Join(err, to.RemoveAll(path+partSuffix))
	}
	if !files.Exists(filepath.Join(to.Name(), path+partSuffix)) {
		return nil
	}
	return to.Rename(path+partSuffix, path)
}
