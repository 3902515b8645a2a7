package tui

import (
	"path/filepath"
	"slices"
	"time"

	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
)

// handoffs is the table of handoff files.
type handoffs struct {
	list
	rows        []*monitor.Listing
	all         bool // also the dismissed ones, and earlier memory records
	hidden      int
	waiting     int
	title, repo int // the widths of those columns
	from        handoffsSource
}

// handoffsSource is all that the table is made from.
type handoffsSource struct {
	found         *monitor.Handoffs
	filter        string
	all, onlyHere bool
}

func (h *handoffs) fill(s *monitor.Snapshot, onlyHere bool, here git.Checkout) {
	const widestTitle, widestRepo = 44, 14
	source := handoffsSource{s.Handoffs, h.filter, h.all, onlyHere}
	if s.Handoffs == nil || source == h.from {
		return
	}
	h.from = source
	h.rows = nil
	h.hidden, h.waiting = 0, 0
	var ids []string
	for i := range s.Handoffs.List {
		l := &s.Handoffs.List[i]
		switch {
		case onlyHere && l.Repo != here.Main():
		case (l.Dismissed || l.Earlier) && !h.all:
			h.hidden++
		case h.matches(l.Title, l.NextAction, l.Path, l.Branch, l.Agent, string(l.Format), string(l.State)):
			h.rows = append(h.rows, l)
			ids = append(ids, l.Path)
			h.title = min(max(h.title, titleCell(l).width()), widestTitle)
			h.repo = min(max(h.repo, cells(filepath.Base(l.Repo))), widestRepo)
			if launchable(l) {
				h.waiting++
			}
		}
	}
	h.set(ids)
}

func launchable(l *monitor.Listing) bool {
	return l.State == monitor.Waiting && !l.Dismissed && !l.Earlier
}

func (h *handoffs) row() *monitor.Listing {
	if len(h.rows) == 0 {
		return nil
	}
	return h.rows[h.index]
}

// newest is the newest waiting handoff, else the newest refused one, else nil.
func (h *handoffs) newest() *monitor.Listing {
	refused := func(l *monitor.Listing) bool { return l.State == monitor.Refused && !l.Dismissed && !l.Earlier }
	for _, fits := range []func(*monitor.Listing) bool{launchable, refused} {
		if i := slices.IndexFunc(h.rows, fits); i >= 0 {
			return h.rows[i]
		}
	}
	return nil
}

func stateSpan(l *monitor.Listing) span {
	switch {
	case l.Dismissed:
		return span{"· dismissed", muted}
	case l.State == monitor.Launched:
		return span{"✓ launched", muted}
	case l.Earlier:
		return span{"· earlier", muted}
	case l.State == monitor.Refused:
		return span{"✕ refused", danger}
	}
	return span{"◇ waiting", good}
}

func titleCell(l *monitor.Listing) line {
	cell := line{{"", muted}, {l.Title, plain}}
	if l.Format == handoff.Memory {
		cell[0].text = l.Agent + ": "
	}
	return cell
}

func (h *handoffs) draw(t *theme, r rect, now time.Time) []string {
	columns := []column{
		{title: "STATE", width: 11},
		{title: "AGE", rank: 3, right: true},
		{title: "FORMAT", width: 7, rank: 2},
		{title: "REPO", width: h.repo, rank: 1},
		{title: "TITLE", width: min(h.title, r.width/3), slim: 16},
		{title: "NEXT ACTION"},
	}
	const narrowestNext = 22
	return h.list.draw(t, r, columns, narrowestNext, func(i int, _ []int) tableLine {
		l := h.rows[i]
		name := titleCell(l)
		if i == h.index {
			name[1].style = strong
		}
		next := styled(l.NextAction, muted)
		if l.Format == handoff.PlanFormat {
			next = styled("run its agents in waves", muted)
		}
		if l.State == monitor.Refused {
			next = styled(l.Refusals[0].Cause, danger)
		}
		age := "<1m"
		if now.Sub(l.Written) >= time.Minute {
			age = text.Age(now.Sub(l.Written))
		}
		repo := ""
		if l.Repo != "" {
			repo = filepath.Base(l.Repo)
		}
		format := styled(string(l.Format), muted)
		return tableLine{cells: []line{{stateSpan(l)}, styled(age, muted), format, styled(repo, muted), name, next}}
	})
}
