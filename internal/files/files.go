package files

import (
	"crypto/sha256"
	"fmt"
	"io"
	"iter"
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
	return ResolveDir(path)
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

// ExpandHome replaces a leading "~/" as a shell does. Without a home folder it leaves the path as it is.
func ExpandHome(path, home string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok && home != "" {
		return strings.TrimSuffix(home, "/") + "/" + rest
	}
	return path
}

// ResolveDir is Resolve for the folders of a path alone, since the file itself may be a link that git tracks.
func ResolveDir(path string) string {
	return filepath.Join(Resolve(filepath.Dir(path)), filepath.Base(path))
}

// Ancestors yields a folder, and then each one above it.
func Ancestors(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(dir) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
	}
}
