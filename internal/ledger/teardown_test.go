package ledger

import (
	"os"
	"path/filepath"
	"testing"
)

func TestATeardownOfFormatOneOpensWhole(t *testing.T) {
	const key = "0a1b2c3d"
	stored, copied := Ledger("testdata/v1"), Ledger(t.TempDir())
	kept, err := stored.Teardown(key)
	if err == nil {
		err = copied.PutTeardown(kept)
	}
	if err != nil {
		t.Fatal(err)
	}
	want, _ := os.ReadFile(stored.kept(key, "teardown.json"))
	if got, _ := os.ReadFile(copied.kept(key, "teardown.json")); string(got) != string(want) {
		t.Errorf("written again, it is\n%s", got)
	}
	if _, err := os.Stat(filepath.Join(stored.KeptFiles(key), kept.Ignored[0])); err != nil {
		t.Error(err)
	}
}
