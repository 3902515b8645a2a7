package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/config"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
)

func rowCells(s *monitor.Snapshot, r *monitor.Row, now time.Time, widths []int) []line {
	var marks line
	for _, mark := range s.Marks(r) {
		marks = append(marks, markSpan(mark))
	}
	return []line{
		verdictColumn: {verdictStyleOf(r).span()},
		marksColumn:   marks,
		nameColumn:    nameCell(r, widths[nameColumn]),
		agentColumn:   styled(r.Agent(), muted),
		repoColumn:    styled(r.Workspace.Repo(), muted),
		branchColumn:  branchCell(r.BranchName(), widths[branchColumn]),
		changesColumn: changesCell(r, widths[changesColumn]),
		contextColumn: styled(contextPercent(r), muted),
		quietColumn:   quietCell(r, now),
		nowColumn:     nowCell(r, widths[nowColumn]),
	}
}

// nameCell gives up the end of a name before the number of its hop.
func nameCell(r *monitor.Row, width int) line {
	cell := line{{"", faint}, {r.Name, plain}}
	if r.PlanID != "" {
		cell[0].text = "└ "
		if r.Record != nil {
			cell[1].text = r.Record.Member.ID
		}
	}
	if r.FoldedUnder != "" {
		cell[0].text, cell[1].style = "└ ", muted
	}
	if r.Hop() > 1 || (r.Hop() == 1 && r.FoldedUnder != "") {
		hop := span{fmt.Sprint(" ·", r.Hop()), muted}
		cell[1].text = line{cell[1]}.clip(width - cells(cell[0].text) - cells(hop.text)).String()
		cell = append(cell, hop)
	}
	return cell
}

// branchCell gives up the start of a name, since branches differ at their ends.
func branchCell(name string, width int) line {
	cell := styled(name, muted)
	over := cell.width() - width
	if over <= 0 {
		return cell
	}
	if slash := strings.LastIndexByte(name, '/'); slash > 0 {
		over = max(over, cells(name[:slash])-1)
	}
	_, cell = cell.split(over + 1)
	return append(styled("…", muted), cell...)
}

// changesCell counts the commits that the base lacks, and their lines if there is room.
func changesCell(r *monitor.Row, width int) line {
	b := r.Branch
	if b == nil {
		return nil
	}
	var counts line
	if b.Pull != nil {
		counts = styled(b.Pull.Label(), pullStyle(r))
	}
	if b.Pull != nil && b.Unlanded() {
		counts = append(counts, spaces(1))
	}
	if n := b.UnlandedCommits(); n > 0 {
		counts = append(counts, span{fmt.Sprint("↑", n), accent})
	}
	if len(b.Dirty) > 0 {
		counts = append(counts, span{"*", warning})
	}
	added, deleted := b.Lines()
	whole := slices.Concat(counts, line{{" +" + rounded(added), good}, {" −" + rounded(deleted), danger}})
	if b.UnlandedCommits() > 0 && added+deleted > 0 && b.OpenPull() == nil && whole.width() <= width {
		return whole
	}
	return counts
}

// pullStyle is that of the number of a row's pull request.
func pullStyle(r *monitor.Row) style {
	switch {
	case r.Branch.OpenPull() == nil, r.Branch.PullStale:
		return muted
	case len(r.Branch.PullObstacles()) > 0:
		return danger
	case r.Verdict == monitor.Ready:
		return good
	}
	return info
}

// rounded is a number in at most four characters.
func rounded(n int) string {
	switch {
	case n < 1000:
		return fmt.Sprint(n)
	case n < 999_500:
		return fmt.Sprintf("%dk", (n+500)/1000)
	case n < 9_950_000:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	}
	return fmt.Sprintf("%.0fM", float64(n)/1e6)
}

func contextPercent(r *monitor.Row) string {
	if !r.Live() || r.ContextPercent() == 0 {
		return ""
	}
	return fmt.Sprint(r.ContextPercent(), "%")
}

// contextCell is coloured over the last quarter of the way to the handoff, or to a compaction if there is to be none.
func contextCell(r *monitor.Row, handoffAt config.HandoffAt) line {
	percent := contextPercent(r)
	if percent == "" {
		return nil
	}
	limit := r.Log.CompactsAt
	if point := handoffAt.Point(limit); point > 0 {
		limit = min(limit, point)
	}
	switch {
	case r.Log.Context >= limit:
		return styled(percent, danger)
	case r.Log.Context >= limit*3/4:
		return styled(percent, warning)
	}
	return styled(percent, muted)
}

func quietCell(r *monitor.Row, now time.Time) line {
	at := r.Active()
	switch {
	case at.IsZero():
		return nil
	case now.Sub(at) < time.Minute && r.Verdict != monitor.Working:
		return styled("<1m", muted)
	}
	return styled(text.Age(now.Sub(at)), muted)
}

func nowCell(r *monitor.Row, width int) line {
	switch r.Verdict {
	case monitor.NeedsYou, monitor.Stalled, monitor.Blocked, monitor.Unknown:
		return styled(r.Reason, warning)
	case monitor.Orphaned, monitor.Dead, monitor.Failed:
		return styled(r.Reason, danger)
	case monitor.Working:
		return progressCell(r)
	case monitor.InReview:
		if r.OutOfStep() {
			return styled(r.Reason, warning)
		}
	case monitor.Ready:
		return resultCell(r, plain, width)
	case monitor.Landed:
		return resultCell(r, muted, width)
	}
	return styled(r.Reason, muted)
}

// progressCell says which of its tasks a busy session has come to, and which step.
func progressCell(r *monitor.Row) line {
	var cell line
	if b := r.Branch; b != nil && len(b.OutOfScope) > 0 {
		cell = styled("out of scope: "+text.Some(b.OutOfScope)+" · ", warning)
	}
	if r.Session == nil || r.Session.Tasks.Done == r.Session.Tasks.Total || r.HandingOff() {
		return append(cell, span{r.Reason, plain})
	}
	tasks := r.Session.Tasks
	cell = append(cell, span{fmt.Sprintf("%d/%d ", tasks.Done, tasks.Total), info})
	if tasks.Current == "" {
		return append(cell, span{r.Reason, plain})
	}
	return append(cell, span{tasks.Current, plain}, span{" · " + r.Reason, muted})
}

// resultCell is what a finished session has achieved. What should give pause comes before that, and the state of its
// branch after it, if there is room.
func resultCell(r *monitor.Row, st style, width int) line {
	cautions := cautionsOf(r)
	switch {
	case r.Result() == "" && len(cautions) > 0:
		return styled(r.Reason, warning)
	case r.Result() == "":
		return styled(r.Reason, st)
	}
	var cell line
	for _, caution := range cautions {
		cell = append(cell, span{caution + " · ", warning})
	}
	if p := r.Branch.OpenPull(); p != nil {
		if threads := p.Threads(); threads != "" {
			cell = append(cell, span{threads + " · ", warning})
		}
		return append(cell, span{"can merge · ", pullStyle(r)}, span{r.Result(), st})
	}
	cell = append(cell, span{r.Result(), st})
	whole := slices.Concat(cell, styled(" · "+r.Reason, muted))
	if len(cautions) == 0 && whole.width() <= width {
		return whole
	}
	return cell
}

// cautionsOf lists, in few words, why a row that is ready should not be landed without a look.
func cautionsOf(r *monitor.Row) []string {
	if r.Verdict != monitor.Ready || r.Branch == nil {
		return nil
	}
	cautions := r.Branch.Cautions()
	if r.Doubt() != "" {
		cautions = append(cautions, "no result")
	}
	return cautions
}
