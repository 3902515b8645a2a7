package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/text"
	"handoff-tui/monitor"
)

const (
	roomyNow  = 40 // what NOW needs before the pane may move beside the table
	narrowNow = 30
)

// successors is the table of sessions.
type successors struct {
	list
	rows []*monitor.Row
	// The widths only grow, so that the columns stand still while the rows change.
	name, repo, branch int
	measured           map[string]*monitor.Row
}

func (s *successors) fill(snapshot *monitor.Snapshot, wanted func(*monitor.Row) bool) {
	const widestName, widestRepo, widestBranch = 28, 14, 38
	s.rows = make([]*monitor.Row, 0, len(snapshot.Rows))
	ids := make([]string, 0, len(snapshot.Rows))
	if s.measured == nil || len(s.measured) > 2*len(snapshot.Rows) {
		s.measured = map[string]*monitor.Row{}
	}
	for _, r := range snapshot.Rows {
		if !wanted(r) || !s.passesFilter(r) {
			continue
		}
		s.rows = append(s.rows, r)
		ids = append(ids, r.ID)
		if s.measured[r.ID] != r {
			s.measured[r.ID] = r
			s.name = min(max(s.name, nameCell(r).width()), widestName)
			s.repo = min(max(s.repo, cells(r.Workspace.Repo())), widestRepo)
			s.branch = min(max(s.branch, branchCell(r, widestBranch).width()), widestBranch)
		}
	}
	s.set(ids)
}

func (s *successors) passesFilter(r *monitor.Row) bool {
	if s.filter == "" {
		return true
	}
	verdict := verdictStyles[r.Verdict].word
	return s.matches(r.ID, r.Name, r.BranchName(), r.Workspace.Repo(), r.Source().NextAction, r.Reason, verdict)
}

func (s *successors) row() *monitor.Row {
	if len(s.rows) == 0 {
		return nil
	}
	return s.rows[s.index]
}

// showsSeconds reports whether a row on screen counts seconds.
func (s *successors) showsSeconds(height int, now time.Time) bool {
	shown := s.rows[min(s.top, len(s.rows)):min(s.top+height, len(s.rows))]
	return slices.ContainsFunc(shown, func(r *monitor.Row) bool {
		return r.Verdict == monitor.Working && now.Sub(r.Active()) < time.Minute+time.Second
	})
}

func (s *successors) columns() []column {
	return []column{
		{title: "VERDICT", width: 11}, {title: "DRLB", rank: 4}, {title: "NAME", width: s.name, snug: 20, slim: 14},
		{title: "REPO", width: s.repo, rank: 2}, {title: "BRANCH", width: s.branch, snug: 22, slim: 16},
		{title: "CTX", width: 4, rank: 1, right: true}, {title: "QUIET", rank: 3, right: true}, {title: "NOW"},
	}
}

// fullWidth is what the table needs to keep every column.
func (s *successors) fullWidth() int {
	width := roomyNow
	for _, c := range s.columns() {
		width += max(c.width, len(c.title)) + gutter
	}
	return width - len("NOW")
}

func (s *successors) draw(t *theme, r rect, snapshot *monitor.Snapshot, now time.Time) []string {
	const nameColumn, branchColumn = 2, 4
	return s.list.draw(t, r, s.columns(), narrowNow, func(i int, widths []int) []line {
		values := rowCells(snapshot, s.rows[i], now, widths[branchColumn])
		if i == s.index {
			values[nameColumn][1].style = strong
		}
		return values
	})
}

func rowCells(s *monitor.Snapshot, r *monitor.Row, now time.Time, branchWidth int) []line {
	var marks line
	for _, mark := range s.Marks(r) {
		marks = append(marks, markSpan(mark))
	}
	context, quiet := "", ""
	if r.Log != nil && r.Log.Context > 0 && r.Live() {
		context = tokens(r.Log.Context)
	}
	if at := r.Active(); !at.IsZero() {
		quiet = text.Age(now.Sub(at))
		if now.Sub(at) < time.Minute && r.Verdict != monitor.Working {
			quiet = "<1m"
		}
	}
	return []line{
		{verdictStyleOf(r).span()}, marks, nameCell(r), styled(r.Workspace.Repo(), muted), branchCell(r, branchWidth),
		styled(context, muted), styled(quiet, muted), nowCell(r),
	}
}

func tokens(n int) string {
	if n >= 999_500 {
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	}
	return fmt.Sprintf("%dk", (n+500)/1000)
}

func nameCell(r *monitor.Row) line {
	cell := line{{"", faint}, {r.Name, plain}}
	if r.PlanID != "" {
		cell[0].text = "└ "
		if r.Record != nil {
			cell[1].text = r.Record.Member.ID
		}
	}
	if r.Hop() > 1 {
		cell = append(cell, span{fmt.Sprint(" ·", r.Hop()), muted})
	}
	return cell
}

// branchCell gives up the diffstat first, and then the start of the name, since branches differ at their ends.
func branchCell(r *monitor.Row, width int) line {
	name := styled(r.BranchName(), plain)
	var counts, stat line
	if b := r.Branch; b != nil {
		if b.UnlandedCommits() > 0 {
			counts = styled(fmt.Sprint(" ↑", b.UnlandedCommits()), accent)
			if added, deleted := b.Lines(); added+deleted > 0 {
				stat = line{{fmt.Sprint(" +", added), good}, {fmt.Sprint(" −", deleted), danger}}
			}
		}
		if len(b.Dirty) > 0 {
			counts = append(counts, span{" *", warning})
		}
	}
	if whole := slices.Concat(name, counts, stat); whole.width() <= width {
		return whole
	}
	if over := name.width() + counts.width() - width; over > 0 {
		if slash := strings.LastIndexByte(r.BranchName(), '/'); slash > 0 {
			over = max(over, cells(r.BranchName()[:slash])-1)
		}
		_, name = name.split(over + 1)
		name = append(styled("…", plain), name...)
	}
	return append(name, counts...)
}

func nowCell(r *monitor.Row) line {
	st := muted
	switch r.Verdict {
	case monitor.NeedsYou, monitor.Stalled, monitor.Blocked, monitor.Unknown:
		st = warning
	case monitor.Orphaned, monitor.Dead, monitor.Failed:
		st = danger
	case monitor.Working, monitor.Ready:
		st = plain
	}
	b := r.Branch
	if b != nil && r.Verdict == monitor.Ready && len(b.OutOfScope)+len(b.Conflicts)+len(b.Dirty) > 0 {
		st = warning
	}
	if b != nil && len(b.OutOfScope) > 0 && r.Verdict == monitor.Working {
		return line{{"out of scope: " + text.Some(b.OutOfScope) + " · ", warning}, {r.Reason, st}}
	}
	return styled(r.Reason, st)
}
