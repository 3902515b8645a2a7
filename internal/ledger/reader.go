package ledger

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"handoff-tui/internal/filestamp"
)

// Contents is the whole ledger at one moment. It is never changed.
type Contents struct {
	Records   []*Record // oldest first
	Dismissed map[string]bool
	Err       error // every record that could not be read
}

// Reader reads a ledger again and again, decoding only what has changed.
type Reader struct {
	Ledger Ledger
	known  map[string]entry
	last   *Contents
}

type entry struct {
	stamp  filestamp.Stamp
	record *Record
	err    error
}

// Read returns the same pointer as before if nothing has changed.
func (r *Reader) Read() *Contents {
	now := &Contents{Dismissed: map[string]bool{}}
	files, err := os.ReadDir(r.Ledger.Launches())
	if !errors.Is(err, fs.ErrNotExist) {
		now.Err = err
	}
	known := make(map[string]entry, len(files))
	for _, file := range files {
		key, ok := strings.CutSuffix(file.Name(), ".json")
		if !ok || strings.HasPrefix(key, ".") {
			continue
		}
		e, seen := r.known[key]
		if stamp := filestamp.Of(r.Ledger.path(key, ".json")); !seen || stamp != e.stamp {
			record, err := r.Ledger.Get(key)
			e = entry{stamp, &record, err}
		}
		known[key] = e
		if e.err == nil {
			now.Records = append(now.Records, e.record)
		} else if !errors.Is(e.err, fs.ErrNotExist) {
			now.Err = errors.Join(now.Err, e.err)
		}
	}
	slices.SortFunc(now.Records, func(a, b *Record) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Key, b.Key)) })
	dismissals, _ := os.ReadDir(r.Ledger.Dismissals())
	for _, file := range dismissals {
		now.Dismissed[file.Name()] = true
	}
	if r.last == nil || !maps.Equal(known, r.known) || !maps.Equal(now.Dismissed, r.last.Dismissed) {
		r.known, r.last = known, now
	}
	return r.last
}
