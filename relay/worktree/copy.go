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
	// Removals come first, since a file may have given way to a folder, or a folder to a file.
	if err := removeAll(toDir, paths); err != nil {
		return err
	}
	return eachPath(toDir, paths, func(to *os.Root, path string) error {
		return copyWhole(filepath.Join(fromDir, path), to, path)
	})
}

func removeAll(dir string, paths []string) error {
	return eachPath(dir, paths, func(root *os.Root, path string) error {
		if err := root.RemoveAll(path); !errors.Is(err, syscall.ENOTDIR) {
			return err
		}
		return nil
	})
}

// eachPath changes paths in a folder, which no link can lead it out of.
func eachPath(dir string, paths []string, change func(root *os.Root, path string) error) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	for _, path := range paths {
		if err := change(root, path); err != nil {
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
