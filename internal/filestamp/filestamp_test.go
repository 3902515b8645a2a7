package filestamp

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAStampChangesWithItsFile(t *testing.T) {
	path, date := filepath.Join(t.TempDir(), "file"), time.Unix(1_800_000_000, 0)
	write := func(path, text string, at time.Time) Stamp {
		t.Helper()
		if os.WriteFile(path, []byte(text), 0o600) != nil || os.Chtimes(path, at, at) != nil {
			t.Fatal("cannot write", path)
		}
		return Of(path)
	}
	if Of(path).Exists() {
		t.Error("a missing file exists")
	}
	first := write(path, "a", date)
	if !first.Exists() || first != Of(path) || !first.Time().Equal(date) {
		t.Errorf("an unchanged file gives %v and %v", first, Of(path))
	}
	for change, stamp := range map[string]Stamp{
		"size": write(path, "ab", date),
		"date": write(path, "a", date.Add(time.Second)),
		"file": write(path+".new", "a", date),
	} {
		if stamp == first {
			t.Errorf("another %s gives the same stamp", change)
		}
	}
}
