// Package files copies and compares the files of working trees.
package files

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Exists reports whether anything lies at a path, even a link that leads nowhere.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Resolve follows the links in a path. Of a path that no longer exists it resolves the part that does.
func Resolve(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Join(Resolve(filepath.Dir(path)), filepath.Base(path))
}

// Within reports whether a path is root or lies below it.
func Within(path, root string) bool {
	return strings.HasPrefix(path+"/", strings.TrimSuffix(root, "/")+"/")
}

// Digest identifies the content of a file, or the target of a link. It is "" where there is neither.
func Digest(path string) string {
	if target, err := os.Readlink(path); err == nil {
		return fmt.Sprintf("link:%x", sha256.Sum256([]byte(target)))
	}
	info, err := os.Lstat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return "unreadable"
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return "unreadable"
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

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
