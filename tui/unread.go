package tui

import (
	"context"
	"hash/crc32"
	"slices"

	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
)

// seenRows is the finished rows that the user has looked at, by id.
type seenRows map[string]ledger.Sighting

var finishedVerdicts = []monitor.Verdict{
	monitor.Failed, monitor.Blocked, monitor.Ready, monitor.InReview, monitor.Idle, monitor.Landed, monitor.Done,
}

func resultChecksum(r *monitor.Row) uint32 { return crc32.ChecksumIEEE([]byte(r.Result())) }

// isUnread reports whether a row has finished with something that the user has not seen. The times in a registry cannot
// tell, since they also change when an idle process is stopped.
func (s seenRows) isUnread(r *monitor.Row) bool {
	if r.Interactive() || !slices.Contains(finishedVerdicts, r.Verdict) {
		return false
	}
	last, seen := s[r.ID]
	if !seen {
		return true
	}
	newResult := r.Session != nil && r.Session.Result != "" && last.Result != resultChecksum(r)
	newStep := r.Log != nil && r.Log.Last.At.After(last.At)
	return newResult || newStep
}

// markRead is called when the user does something. A row that is merely selected has not been read, since a dashboard
// may stand open with nobody there.
func (m *model) markRead() {
	m.markActivityRead()
	r := m.successors.row()
	inView := m.view == successorsView && m.prompt == nil && !m.showsDialog()
	if !inView || r == nil || !m.seen.isUnread(r) {
		return
	}
	sighting := ledger.Sighting{At: m.now, Result: resultChecksum(r)}
	if r.Log != nil && r.Log.Last.At.After(m.now) { // the clocks differ
		sighting.At = r.Log.Last.At
	}
	m.seen[r.ID] = sighting
	m.goroutines.Go(func() { m.client.MarkSeen(context.WithoutCancel(m.ctx), r.ID, sighting) })
}
