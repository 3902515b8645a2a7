package ledger

import (
	"os"
	"testing"
	"time"
)

func TestStoredSightingsOpenAndAreAddedTo(t *testing.T) {
	l := Ledger(t.TempDir())
	stored, err := os.ReadFile("testdata/seen.json")
	if err != nil {
		t.Fatal(err)
	}
	if err := l.write(l.seenPath(), stored); err != nil {
		t.Fatal(err)
	}
	old := Sighting{At: time.Date(2027, 1, 4, 9, 30, 0, 0, time.UTC), Result: 1234567890}
	later := Sighting{At: old.At.Add(time.Hour), Result: 1}
	for id, s := range map[string]Sighting{"a1b2c3d4": later, "7c5dcf5d": {At: old.At.Add(-time.Hour)}} {
		if err := l.MarkSeen(t.Context(), id, s); err != nil {
			t.Fatal(err)
		}
	}
	if seen := l.Seen(); len(seen) != 2 || seen["7c5dcf5d"] != old || seen["a1b2c3d4"] != later {
		t.Errorf("the sightings are %v", seen)
	}
}
