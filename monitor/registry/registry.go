// Package registry is the channel that says which sessions the agents list. Each backend reads its own registry, and
// this package makes one reading of them all.
package registry

import (
	"cmp"
	"slices"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/refusal"
)

// Reading is what the channel says, apart from the sessions themselves.
type Reading struct {
	Err      *refusal.Refusal // a registry cannot be read at all
	Problem  *refusal.Refusal // something is amiss, though the sessions could be read
	Missing  bool             // no agent is installed
	Several  bool             // more than one is
	Fallback bool             // a registry is read in its slow way
	Source   string           // how they are read, in words
	Checked  time.Time        // when the quick reading was last checked
	Workers  []agent.Worker
}

// Equal reports whether two readings say the same.
func (r Reading) Equal(other Reading) bool {
	return same(r.Err, other.Err) && same(r.Problem, other.Problem) && r.Fallback == other.Fallback &&
		r.Several == other.Several && r.Checked.Equal(other.Checked) && slices.Equal(r.Workers, other.Workers)
}

func same(a, b *refusal.Refusal) bool {
	if a == nil || b == nil {
		return a == b
	}
	return *a == *b
}

// Merge makes one reading, and one list of sessions, of the listing of each agent. An agent that is not installed is no
// fault while another is.
func Merge(listings []agent.Listing) (Reading, []*agent.Session) {
	installed := 0
	for _, l := range listings {
		if !l.Missing {
			installed++
		}
	}
	r := Reading{Missing: installed == 0, Several: installed > 1}
	var sessions []*agent.Session
	for _, l := range listings {
		sessions = append(sessions, l.Sessions...)
		r.Workers = append(r.Workers, l.Workers...)
		r.Err = cmp.Or(r.Err, l.Err)
		if l.Missing && !r.Missing {
			continue
		}
		r.Problem, r.Source = cmp.Or(r.Problem, l.Problem), cmp.Or(r.Source, l.Source)
		r.Checked = cmp.Or(r.Checked, l.Checked)
		r.Fallback = r.Fallback || l.Fallback
	}
	return r, oncePerConversation(sessions)
}

// oncePerConversation keeps the live one, else the later one, of two entries for one conversation.
func oncePerConversation(sessions []*agent.Session) []*agent.Session {
	at := make(map[string]int, len(sessions))
	kept := sessions[:0]
	for _, s := range sessions {
		i, seen := at[s.Conversation]
		if !seen || s.Conversation == "" {
			at[s.Conversation], kept = len(kept), append(kept, s)
		} else if outranks(s, kept[i]) {
			kept[i] = s
		}
	}
	return kept
}

func outranks(s, other *agent.Session) bool {
	if s.Live() != other.Live() {
		return s.Live()
	}
	return s.Updated.After(other.Updated)
}
