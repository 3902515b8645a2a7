package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Copy puts a file or a link at a path inside a root, in place of what is there, with its permissions and its date.
// It passes over a source that is missing or of another kind, such as a socket.
func Copy(source string, to *os.Root, path string) error {
	info, err := os.Lstat(source)
	if errors.Is(err, fs.ErrPermission) {
		return err
	}
	if err != nil {
		return nil
	}
	isLink := info.Mode()&fs.ModeSymlink != 0
	if !isLink && !info.Mode().IsRegular() {
		return nil
	}
	if err := to.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if err := to.RemoveAll(path); err != nil {
		return err
	}
	if isLink {
		target, err := os.Readlink(source)
		if err != nil {
			return err
		}
		return to.Symlink(target, path)
	}
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := to.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close(), to.Chtimes(path, info.ModTime(), info.ModTime()))
}

// CopyAll copies paths from one folder to the same paths in another, as Copy does.
func CopyAll(fromDir, toDir string, paths []string) error {
	return Each(toDir, paths, func(to *os.Root, path string) error {
		return Copy(filepath.Join(fromDir, path), to, path)
	})
}

// RemoveAll removes paths in a folder. One that does not exist is no error, even if a file stands in its folder's
// place.
func RemoveAll(dir string, paths []string) error {
	return Each(dir, paths, func(root *os.Root, path string) error {
		if err := root.RemoveAll(path); !errors.Is(err, syscall.ENOTDIR) {
			return err
		}
		return nil
	})
}

// Each changes paths in a folder, through a root that no link can lead out of.
func Each(dir string, paths []string, change func(root *os.Root, path string) error) error {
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
