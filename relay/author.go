package relay

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/monitor"
	"handoff-tui/relay/chain"
)

// Caller is the session that this process runs under, or nil.
func Caller(s *monitor.Snapshot) *monitor.Row {
	for _, r := range s.Rows {
		if r.Live() && r.Session.Runs(os.Getpid()) {
			return r
		}
	}
	return nil
}

// authorSlack is how long after its last sign of life a session may have written a file.
const authorSlack = time.Minute

// authorOf finds the session that wrote a handoff: by its worktree, by its calling us, or by its log naming the file.
func authorOf(s *monitor.Snapshot, chains chain.Index, h handoff.Handoff, handoffCheckout git.Checkout) *monitor.Row {
	const recentEntries, reach = 100, 16 << 20
	written := filestamp.Of(h.Path).Time()
	if r := chains.Author(handoff.Found{Handoff: h, Modified: written}, handoffCheckout); r != nil {
		return r
	}
	if r := Caller(s); r != nil {
		return r
	}
	name := filepath.Base(h.Path)
	for _, r := range s.Rows {
		active := written.After(r.Began()) && (r.Busy() || written.Before(r.Active().Add(authorSlack)))
		if r.Session == nil || r.Workspace.Checkout.Common != handoffCheckout.Common || !active {
			continue
		}
		t, err := r.Session.Tail(recentEntries, reach)
		if err == nil && slices.ContainsFunc(t.Entries, func(e agent.Entry) bool {
			mayHaveWritten := e.Kind == agent.Call && !e.Reads && !e.At.After(written.Add(time.Second))
			return mayHaveWritten && strings.Contains(e.Text+" "+e.Result, name)
		}) {
			return r
		}
	}
	return nil
}
