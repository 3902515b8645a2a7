package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"handoff-tui/internal/filestamp"
)

// Contents is the whole ledger at one moment. It is never changed.
type Contents struct {
	Records   []*Record            // oldest first
	Handovers map[string]*Handover // by session
	Dismissed map[string]bool
	Err       error // every record that could not be read
}

// Reader reads a ledger again and again, decoding only what has changed.
type Reader struct {
	Ledger Ledger
	// Skip, if it is set, is asked about each record before that is read, and reports whether it may be left out.
	Skip func(key string, file filestamp.File) bool

	known map[string]entry
	last  *Contents

	handovers map[string]handoverEntry
}

type entry struct {
	stamp  filestamp.Stamp
	record *Record
	err    error
}

// Read returns the same pointer as before if nothing has changed.
func (r *Reader) Read() *Contents {
	now := &Contents{Dismissed: map[string]bool{}}
	var files []os.DirEntry
	folder, err := filestamp.Open(r.Ledger.Launches())
	if err == nil {
		defer folder.Close()
		files, err = folder.ReadDir(-1)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		now.Err = fmt.Errorf("the ledger cannot be read (%w): make %s a readable folder, or set XDG_STATE_HOME",
			err, r.Ledger)
	}
	known := make(map[string]entry, len(r.known))
	for _, file := range files {
		key, ok := strings.CutSuffix(file.Name(), ".json")
		if !ok || strings.HasPrefix(key, ".") {
			continue
		}
		if r.Skip != nil && r.Skip(key, folder.Below(file.Name())) {
			continue
		}
		e, seen := r.known[key]
		stamp := folder.Below(file.Name()).Stamp()
		if !seen || stamp != e.stamp || e.err != nil {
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
	slices.SortFunc(now.Records, func(a, b *Record) int {
		return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Key, b.Key))
	})
	r.readHandovers(files, now)
	dismissals, _ := os.ReadDir(r.Ledger.Dismissals())
	for _, file := range dismissals {
		now.Dismissed[file.Name()] = true
	}
	r.known = known
	if r.last == nil || !now.equal(r.last) {
		r.last = now
	}
	return r.last
}

func (c *Contents) equal(other *Contents) bool {
	return slices.Equal(c.Records, other.Records) && maps.Equal(c.Dismissed, other.Dismissed) &&
		maps.Equal(c.Handovers, other.Handovers) && fmt.Sprint(c.Err) == fmt.Sprint(other.Err)
}
