package worktree

import (
	"errors"
	"os"
	"path/filepath"

	"handoff-tui/internal/files"
)

// partSuffix marks a copy in progress. A file gets its own name only once it is whole.
const partSuffix = ".handoff-tui-part"

// copyAll makes paths in one working tree what they are in another, where they may also have been deleted.
func copyAll(fromDir, toDir string, paths []string) error {
	// Removals come first, since a file may have given way to a folder, or a folder to a file.
	if err := files.RemoveAll(toDir, paths); err != nil {
		return err
	}
	return files.Each(toDir, paths, func(to *os.Root, path string) error {
		return copyWhole(filepath.Join(fromDir, path), to, path)
	})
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
