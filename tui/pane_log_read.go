package tui

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"slices"

	"handoff-tui/internal/agent"
	"handoff-tui/monitor"
)

const (
	firstEntries    = 100     // more are read on nearing the top, and all of them on a search
	maxEntries      = 100_000 // what the pane holds at most
	bytesPerEntry   = 128 << 10
	deepestSubagent = 4 // how far subagents of subagents are followed unasked
)

// logReader follows the last file of a log. It passes from one load to the next, and only one runs at a time.
type logReader struct {
	follower agent.Follower // its transcript holds the entries that may yet change
	file     *logFile
	problem  string // why the last load could not read it, or ""
}

// logLoad is what a log asks of one load, and logUpdate is the answer. Neither shares memory that is still written to.
type logLoad struct {
	log    *logBody // only for the answer to find
	hops   func() []monitor.Hop
	reader logReader
	view   entryView
	toOpen []logEntry
	search searchBatch
}

type logUpdate struct {
	logLoad
	restarted        bool // the entries replace all earlier ones
	hasEarlier       bool
	settled, pending []logEntry
	opened           []openedEntry
}

func (load logLoad) run(ctx context.Context) content {
	u := logUpdate{logLoad: load}
	u.advance(ctx)
	for _, e := range load.toOpen {
		u.opened = append(u.opened, openEntry(e, load.view))
	}
	u.search.run(ctx)
	return u
}

// advance takes in what has been appended, or reads the log anew.
func (u *logUpdate) advance(ctx context.Context) {
	hops := u.hops()
	hop, follower := hops[len(hops)-1], &u.reader.follower
	outcome, err := follower.Advance(hop.Session, math.MaxInt64)
	if err != nil {
		follower.Transcript = nil
		if problem := whyUnread(err); problem != u.reader.problem { // each restart has a search ask for another load
			u.reader.problem = problem
			u.restarted, u.settled = true, []logEntry{(&logFile{hop: hop}).heading(problem)}
		}
		return
	}
	u.reader.problem = ""
	t := follower.Transcript
	if outcome == agent.Reopened {
		u.restarted = true
		u.reader.file = &logFile{hop, t.Path}
		u.settled, u.hasEarlier = u.readEarlier(ctx, hops)
	}
	u.settled = append(u.settled, u.reader.file.entries(t.Take(false))...)
	u.pending = u.reader.file.entries(t.Entries)
}

func whyUnread(err error) string {
	if errors.Is(err, fs.ErrNotExist) {
		return "Its transcript is gone. Its work is under Changes."
	}
	return "The transcript cannot be read: " + err.Error()
}

// readEarlier fills the number of wanted entries from the ends of the hops before the last, and says if more are left.
func (u *logUpdate) readEarlier(ctx context.Context, hops []monitor.Hop) (entries []logEntry, hasEarlier bool) {
	file, t := u.reader.file, u.reader.follower.Transcript
	wanted := u.reader.follower.Want - len(t.Entries)
	whole := t.Whole
	for i := len(hops) - 2; whole && i >= 0 && ctx.Err() == nil; i-- {
		entries = slices.Insert(entries, 0, file.hopHeading())
		if wanted <= 0 {
			return entries, true
		}
		file, whole = &logFile{hop: hops[i]}, true
		follower := followerOf(wanted, "")
		if _, err := follower.Advance(hops[i].Session, math.MaxInt64); err == nil {
			file.path, whole = follower.Transcript.Path, follower.Transcript.Whole
			follower.Transcript.AbandonCalls()
			wanted -= len(follower.Transcript.Entries)
			entries = append(file.entries(follower.Transcript.Entries), entries...)
		}
	}
	switch {
	case whole && len(hops) > 1:
		entries = slices.Insert(entries, 0, file.hopHeading())
	case !whole && u.reader.follower.Want == maxEntries:
		end := file.heading("The pane ends here. `handoff-tui logs --chain` prints all of it.")
		return slices.Insert(entries, 0, end), false
	}
	return entries, !whole
}

func followerOf(wanted int, path string) agent.Follower {
	return agent.Follower{
		Want:  wanted,
		Reach: int64(max(wanted, firstEntries)) * bytesPerEntry,
		Depth: agent.Short,
		Path:  path,
	}
}

func (f *logFile) entries(decoded []agent.Entry) []logEntry {
	entries := make([]logEntry, len(decoded))
	for i, e := range decoded {
		if e.Open { // the next load writes its result, while the UI loop draws this copy
			e.Detail = new(*e.Detail)
		}
		entries[i] = logEntry{Entry: e, file: f}
	}
	return entries
}

func (f *logFile) readAll(depth agent.Depth) ([]agent.Entry, error) {
	t := agent.Transcript{Path: f.path, Decode: f.hop.Session.Backend.Decode, Depth: depth}
	_, err := t.Advance(math.MaxInt64)
	return t.Entries, err
}

// openedEntry is an entry with all of its detail. It is drawn off the UI loop, since an output may be of any length.
type openedEntry struct {
	entry logEntry // expanded, but without its parts
	width int
	lines []line
}

func (o openedEntry) isRead() bool { return o.width != 0 }

func openEntry(e logEntry, view entryView) openedEntry {
	view.open = true
	whole, err := e.expanded()
	lines := whole.lines(view)
	if err != nil {
		lines = append(lines, barred(paragraphs(whyUnread(err), warning, view.width-2))...)
	}
	if whole.subagent() != nil {
		lines = append(lines, barred([]line{styled("enter opens the subagent's own log", accent)})...)
	}
	detail := *whole.Detail
	detail.Parts = nil
	whole.Detail = &detail
	return openedEntry{whole, view.width, lines}
}
