package monitor

import (
	"hash/fnv"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/cache"
	"handoff-tui/internal/config"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/proc"
)

// ledgerSource stands for the ledger where the index names an agent.
const ledgerSource = "/ledger"

// index lets a reading pass over the files of sessions and records that it has no interest in. It believes an entry
// only while that file is unchanged, and its session has the same process in the same folder. It holds hashes, since a
// name may come from a prompt.
type index struct {
	file     cache.File[[]byte]
	entries  []*indexEntry
	byKey    map[fileKey]*indexEntry
	interest Interest
	began    time.Time
	links    map[uint64]bool // of all that is read
	lineage  func() []int    // of this process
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
	worker        uint64 // 0 without a process
	id            string // of its row
	standing      standing
	links, labels []uint64

	wanted, seen, skipped bool // by this reading
}

func loadIndex(cfg config.Config, interest Interest) *index {
	x := &index{
		file:     cache.For[[]byte](cfg.Cache(), "row-index", cfg.StateDir),
		interest: interest,
		began:    time.Now(),
		links:    map[uint64]bool{},
		lineage:  sync.OnceValue(func() []int { return proc.Lineage(os.Getpid()) }),
	}
	x.entries = decodeEntries(x.file.LoadBytes())
	x.byKey = make(map[fileKey]*indexEntry, len(x.entries))
	for _, e := range x.entries {
		x.byKey[e.fileKey] = e
	}
	x.spread()
	return x
}

// sessionSkipper gives the question that an agent's registry asks before it reads a session.
func (x *index) sessionSkipper(agentName string) agent.Skip {
	source := hashed(agentName)
	return func(id string, file filestamp.File, w agent.Worker) bool {
		if w.PID == 0 {
			return x.skip(x.entry(fileKey{source, id}, file, 0))
		}
		e := x.entry(fileKey{source, id}, file, hashed(strconv.Itoa(w.PID)+" "+w.Dir))
		e.wanted = e.wanted || slices.Contains(x.lineage(), w.PID)
		return x.skip(e)
	}
}

func (x *index) skipRecord(key string, file filestamp.File) bool {
	return x.skip(x.entry(fileKey{hashed(ledgerSource), key}, file, 0))
}

// entry finds or makes the entry of a file. One that is outdated is wanted.
func (x *index) entry(key fileKey, file filestamp.File, worker uint64) *indexEntry {
	e := x.byKey[key]
	if e == nil {
		e = &indexEntry{fileKey: key}
		x.entries, x.byKey[key] = append(x.entries, e), e
	}
	if x.interest.glance && !e.wanted && e.standing != unsettled && e.worker == worker {
		return e
	}
	if stamp := file.Stamp(); e.stamp != stamp || e.worker != worker {
		e.stamp, e.worker = stamp, worker
		e.standing, x.changed = unsettled, true
	}
	return e
}

// skip follows the links that a file had when it was last read, since it mostly keeps them. That saves a second pass.
func (x *index) skip(e *indexEntry) bool {
	if e.wanted || e.standing == unsettled || x.isLinked(e) {
		x.want(e)
	}
	e.seen, e.skipped = true, !e.wanted
	return e.skipped
}

func (x *index) want(e *indexEntry) {
	e.wanted = true
	x.link(e.links...)
}

func (x *index) link(links ...uint64) {
	for _, link := range links {
		x.links[link] = true
	}
}

func (x *index) isLinked(e *indexEntry) bool {
	return slices.ContainsFunc(e.links, func(link uint64) bool { return x.links[link] })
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
		if x.byKey[fileKey{hashed(r.Agent()), id}] == nil { // its agent does not ask, so it is always read
			x.link(hashAll(ties.links)...)
		}
	}
	for _, r := range o.last.Ledger.Records {
		if !ofRecords[r.Key] {
			x.note(fileKey{records, r.Key}, r.ID, tiesOfRecord(r))
		}
	}
	for _, s := range o.sessions {
		if o.rows[s.ID] == nil { // its record has been cleaned up
			cleaned := ties{links: []string{s.ID}, standing: standingOf(&Row{Session: s})}
			x.note(fileKey{hashed(s.Backend.Info().Name), s.ID}, s.ID, cleaned)
		}
	}
	for id, h := range o.last.Ledger.Handovers {
		if h.UnderWay() {
			x.link(hashed(id))
		}
	}
	for _, r := range o.last.Interactive {
		x.link(hashed(r.ID))
	}
	x.spread()
	for _, e := range x.entries {
		if e.skipped && e.wanted { // it counts once, since its file may be gone when the next pass looks for it
			e.skipped, incomplete = false, true
		}
	}
	return incomplete
}

func (x *index) note(key fileKey, id string, t ties) {
	e := x.byKey[key]
	if e == nil {
		return
	}
	if !filestamp.Settled(e.stamp.Time(), x.began) {
		t.standing = unsettled
	}
	links, labels := hashAll(t.links), hashAll(t.labels)
	x.changed = x.changed || t.standing != e.standing || !slices.Equal(links, e.links) || !slices.Equal(labels, e.labels)
	e.id, e.standing = id, t.standing
	e.skipped = false
	e.links, e.labels = links, labels
}

// spread marks the entries that the interest names or that are read anyway, and all that are linked to those.
func (x *index) spread() {
	matches := x.interest.matcher()
	open := make([]*indexEntry, 0, len(x.entries))
	for _, e := range x.entries {
		if read := e.seen && !e.skipped; read || e.standing == unsettled || matches(e) {
			x.want(e)
		} else {
			open = append(open, e)
		}
	}
	for before := -1; len(open) != before; {
		before = len(open)
		open = slices.DeleteFunc(open, func(e *indexEntry) bool {
			linked := x.isLinked(e)
			if linked {
				x.want(e)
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
	var liveIn []uint64
	for _, c := range i.LiveIn {
		liveIn = append(liveIn, hashed(repoLabel(c)))
	}
	isLiveIn := func(hash uint64) bool { return slices.Contains(liveIn, hash) }
	return func(e *indexEntry) bool {
		startsID := func(query string) bool { return query != "" && strings.HasPrefix(e.id, query) }
		live := e.standing == running
		if live && (i.AllLive || slices.ContainsFunc(e.labels, isLiveIn)) {
			return true
		}
		recent := !i.Since.IsZero() && slices.Contains(e.labels, repo) && (live || e.stamp.Time().After(i.Since))
		tied := slices.ContainsFunc(e.links, isWanted) || slices.ContainsFunc(e.labels, isWanted)
		return recent || tied || slices.ContainsFunc(i.Rows, startsID)
	}
}

func (x *index) skipped() []*indexEntry {
	return slices.DeleteFunc(slices.Clone(x.entries), func(e *indexEntry) bool { return !e.skipped })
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
