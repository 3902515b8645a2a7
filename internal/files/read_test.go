package files

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestReadGivesWhatReadFileGives(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	if _, err := Read(path); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
	if _, err := Read(dir); err == nil {
		t.Error("a folder is read")
	}
	for _, size := range []int{0, 1, 4095, 4096, 4097, 300_000} {
		want := bytes.Repeat([]byte("abcdefg"), size)[:size]
		if err := os.WriteFile(path, want, 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := Read(path); err != nil || !bytes.Equal(got, want) {
			t.Errorf("of %d bytes it gives %d (%v)", size, len(got), err)
		}
	}
}
