package claude

import (
	"os"
	"path/filepath"
	"testing"
)

func TestSocketsAreOnlyInAPrivateFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "hooks")
	link := dir + "-link"
	if os.Mkdir(dir, 0o700) != nil || os.Symlink(dir, link) != nil {
		t.Fatal("the folders were not made")
	}
	if !isPrivate(dir) || isPrivate(link) {
		t.Errorf("the folder is private: %t, and a link to it: %t", isPrivate(dir), isPrivate(link))
	}
	if os.Chmod(dir, 0o777) != nil || isPrivate(dir) {
		t.Error("a folder that anyone can write counts as private")
	}
}
