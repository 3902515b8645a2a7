package activity

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"

	"handoff-tui/internal/filestamp"
)

// Count is how far the log has come, and how far the user has read it, as sequence numbers.
type Count struct{ Last, Seen int }

func (l Log) seenPath() string { return filepath.Join(l.dir, "activity-seen") }

// Stamps changes whenever Count does.
func (l Log) Stamps() [2]filestamp.Stamp {
	return [2]filestamp.Stamp{filestamp.Of(l.Path()), filestamp.Of(l.seenPath())}
}

// Count reads only the end of the log.
func (l Log) Count() Count {
	const severalEntries = 16 << 10
	end, _ := l.tail(severalEntries)
	c := Count{Last: lastSeq(end)}
	data, _ := os.ReadFile(l.seenPath())
	// A number beyond the last one is from a log that has been deleted.
	if seen, _ := strconv.Atoi(strings.TrimSpace(string(data))); seen <= c.Last {
		c.Seen = max(seen, 0)
	}
	return c
}

// MarkSeen notes that the user has looked at the entries up to this one. With --read-only it does nothing.
func (l Log) MarkSeen(seq int) error {
	if l.readOnly || seq <= l.Count().Seen {
		return nil
	}
	return renameio.WriteFile(l.seenPath(), []byte(strconv.Itoa(seq)+"\n"), 0o600, renameio.WithTempDir(l.dir))
}
