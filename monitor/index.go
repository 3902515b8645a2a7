package monitor

import (
	"hash/fnv"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/cache"
	"handoff-tui/internal/config"
	"handoff-tui/internal/filestamp"
)

// ledgerSource stands for the ledger where the index names an agent.
const ledgerSource = "/ledger"

// index lets a reading pass over the files of sessions and records that it has no interest in. It believes an entry
// only while that file is unchanged. It holds hashes, since a name may come from a prompt.
type index struct {
	file     cache.File[[]byte]
	entries  map[fileKey]*indexEntry
	interest Interest
	began    time.Time
	outside  []uint64 // the links of rows that have no entry, and are always read
	changed  bool
}

// fileKey names the file of a session by its agent and id, and that of a record by its key.
type fileKey struct {
	source uint64
	name   string
}

type indexEntry struct {
	fileKey
	stamp         filestamp.Stamp
	id            string // of its row
	atRest        bool
	links, labels []uint64

	wanted, seen, skipped bool // by this reading
}

func loadIndex(cfg config.Config, interest Interest) *index {
	x := &index{file: cache.For[[]byte](cfg.Cache(), "rows", cfg.StateDir), interest: interest, began: time.Now()}
	x.entries = decodeEntries(x.file.LoadBytes())
	x.spread()
	return x
}

// skipper gives the question that a source asks before it reads a file.
func (x *index) skipper(source string) filestamp.Skip {
	hash := hashed(source)
	return func(name string, stamp filestamp.Stamp) bool {
		key := fileKey{hash, name}
		e := x.entries[key]
		if e == nil || e.stamp != stamp {
			e = &indexEntry{fileKey: key, stamp: stamp}
			x.entries[key] = e
		}
		e.seen, e.skipped = true, e.atRest && !e.wanted
		return e.skipped
	}
}

// learn notes the ties of all that has been read, and reports whether those lead to a file that was skipped.
func (x *index) learn(o *observer) (incomplete bool) {
	ofRecords, records := map[string]bool{}, hashed(ledgerSource)
	for id, t := range o.rows {
		r := t.row
		ties := tiesOf(r)
		if r.Session != nil {
			x.note(fileKey{hashed(r.Agent()), id}, id, ties)
		}
		if r.Record != nil {
			x.note(fileKey{records, r.Record.Key}, id, ties)
			ofRecords[r.Record.Key] = true
		}
		if x.entries[fileKey{hashed(r.Agent()), id}] == nil { // its agent does not ask, so it is always read
			x.outside = append(x.outside, hashAll(ties.links)...)
		}
	}
	for _, r := range o.last.Ledger.Records {
		if !ofRecords[r.Key] {
			x.note(fileKey{records, r.Key}, r.ID, tiesOfRecord(r))
		}
	}
	for _, s := range o.sessions {
		if o.rows[s.ID] == nil { // its record has been cleaned up
			x.note(fileKey{hashed(s.Backend.Info().Name), s.ID}, s.ID, ties{links: []string{s.ID}, atRest: !s.CutOff})
		}
	}
	for id, h := range o.last.Ledger.Handovers {
		if h.UnderWay() {
			x.outside = append(x.outside, hashed(id))
		}
	}
	for _, r := range o.last.Interactive {
		x.outside = append(x.outside, hashed(r.ID))
	}
	x.spread()
	for _, e := range x.skipped() {
		if e.wanted { // it counts once, since its file may be gone when the next pass looks for it
			e.skipped, incomplete = false, true
		}
	}
	return incomplete
}

func (x *index) note(key fileKey, id string, t ties) {
	e := x.entries[key]
	if e == nil {
		return
	}
	atRest := t.atRest && filestamp.Settled(e.stamp.Time(), x.began)
	links, labels := hashAll(t.links), hashAll(t.labels)
	x.changed = x.changed || atRest != e.atRest || !slices.Equal(links, e.links) || !slices.Equal(labels, e.labels)
	e.id, e.atRest = id, atRest
	e.skipped = false
	e.links, e.labels = links, labels
}

// spread marks the entries that the interest names or that are read anyway, and all that are linked to those.
func (x *index) spread() {
	matches := x.interest.matcher()
	links := map[uint64]bool{}
	for _, link := range x.outside {
		links[link] = true
	}
	isLinked := func(link uint64) bool { return links[link] }
	var open []*indexEntry
	want := func(e *indexEntry) {
		e.wanted = true
		for _, link := range e.links {
			links[link] = true
		}
	}
	for _, e := range x.entries {
		if read := e.seen && !e.skipped; read || !e.atRest || matches(e) {
			want(e)
		} else {
			open = append(open, e)
		}
	}
	for before := -1; len(open) != before; {
		before = len(open)
		open = slices.DeleteFunc(open, func(e *indexEntry) bool {
			linked := slices.ContainsFunc(e.links, isLinked)
			if linked {
				want(e)
			}
			return linked
		})
	}
}

func (i Interest) matcher() func(*indexEntry) bool {
	links := slices.Concat(i.Rows, i.Folders)
	for _, name := range i.Branches {
		links = append(links, branchLink(name))
	}
	for _, name := range i.Worktrees {
		links = append(links, worktreeLabel(name))
	}
	wanted, repo := hashAll(slices.Concat(links, i.Digests)), hashed(repoLabel(i.Repo))
	isWanted := func(hash uint64) bool { return slices.Contains(wanted, hash) }
	return func(e *indexEntry) bool {
		startsID := func(query string) bool { return query != "" && strings.HasPrefix(e.id, query) }
		recent := !i.Since.IsZero() && slices.Contains(e.labels, repo) && e.stamp.Time().After(i.Since)
		tied := slices.ContainsFunc(e.links, isWanted) || slices.ContainsFunc(e.labels, isWanted)
		return recent || tied || slices.ContainsFunc(i.Rows, startsID)
	}
}

func (x *index) skipped() (entries []*indexEntry) {
	for _, e := range x.entries {
		if e.skipped {
			entries = append(entries, e)
		}
	}
	return entries
}

// save drops the entries whose files have gone.
func (x *index) save() {
	if !x.changed {
		return
	}
	var kept []*indexEntry
	for _, e := range x.entries {
		if e.seen && len(e.links) > 0 {
			kept = append(kept, e)
		}
	}
	x.file.StoreBytes(encodeEntries(kept))
}

func hashed(text string) uint64 {
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(text))
	return sum.Sum64()
}

// hashAll drops the empty and the repeated.
func hashAll(texts []string) []uint64 {
	hashes := make([]uint64, 0, len(texts))
	for _, text := range texts {
		if text != "" {
			hashes = append(hashes, hashed(text))
		}
	}
	slices.Sort(hashes)
	return slices.Compact(hashes)
}
