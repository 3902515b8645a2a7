package ledger

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// maxSeen is how many rows are remembered as seen. Those seen longest ago are forgotten first.
const maxSeen = 20_000

// Sighting is how a finished row stood when the user last looked at it.
type Sighting struct {
	At     time.Time `json:"at"`
	Result uint32    `json:"result"` // a checksum, so that no text of a session is stored
}

func (l Ledger) seenPath() string { return filepath.Join(string(l), "seen.json") }

// Seen gives the sightings by the rows' ids. Without a readable file, nothing has been seen.
func (l Ledger) Seen() map[string]Sighting {
	var seen map[string]Sighting
	data, _ := os.ReadFile(l.seenPath())
	if json.Unmarshal(data, &seen) != nil || seen == nil {
		return map[string]Sighting{}
	}
	return seen
}

// MarkSeen adds one sighting to those of every dashboard.
func (l Ledger) MarkSeen(ctx context.Context, id string, s Sighting) error {
	unlock, err := l.Lock(ctx, "seen")
	if err != nil {
		return err
	}
	defer unlock()
	seen := l.Seen()
	if s.At.Before(seen[id].At) {
		return nil
	}
	seen[id] = s
	if len(seen) > maxSeen {
		byAge := func(a, b string) int { return seen[a].At.Compare(seen[b].At) }
		delete(seen, slices.MinFunc(slices.Collect(maps.Keys(seen)), byAge))
	}
	data, err := json.Marshal(seen)
	if err != nil {
		return err
	}
	return l.write(l.seenPath(), data)
}
