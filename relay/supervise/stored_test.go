package supervise

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// opensWhole checks that nothing of a stored file is lost on its way through this release.
func opensWhole[T any](t *testing.T, name string) {
	path := filepath.Join("testdata", name)
	want, _ := os.ReadFile(path)
	(&stored[T]{path: path}).read(func(value *T) {
		if got, err := json.Marshal(value); err != nil || string(got) != strings.TrimSpace(string(want)) {
			t.Errorf("%s opens as %s, %v", name, got, err)
		}
	})
}

func TestTheFirstFormatsOpenWhole(t *testing.T) {
	opensWhole[claims](t, "claims.json")
	opensWhole[reported](t, "reported.json")
}

func TestAnActionIsDoneOnceWhereNothingCanBeStored(t *testing.T) {
	w := newSleeper(t)
	w.cfg.StateDir = filepath.Join(os.DevNull, "state")
	e := w.supervisor()
	for range 3 {
		e.check(t.Context(), w.cfg, w.snapshot())
		e.group.Wait()
	}
	w.expect(1, "")
}
