package tui

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/forge"
	"handoff-tui/internal/patch"
	"handoff-tui/internal/text"
	"handoff-tui/monitor/branch"
)

// pullFeedback is the failed logs and the review threads of a pull request, as it stood at one moment.
type pullFeedback struct {
	branch.Feedback
	of  *branch.Pull
	at  time.Time
	err error
}

// feedbacks keeps what has been read by row, so that moving through the table does not ask again each time.
type feedbacks struct {
	byRow   map[string]*pullFeedback
	fetcher fetcher
	reading *branch.Pull // what the fetcher is at
}

// syncFeedback reads again when the pull request has changed, and when the pane is opened after a while, since a reply
// in a thread changes nothing that is watched.
func (m *model) syncFeedback(b *changesBody) {
	r, all := b.row, &m.feedbacks
	p := r.Branch.OpenPull()
	if p == nil || !r.Branch.HasFeedback() {
		return
	}
	known := all.byRow[r.ID]
	current := known != nil && known.of == p
	if current && (b.feedback == known || m.now.Sub(known.at) < m.cfg.RemoteEvery) {
		if b.feedback != known {
			b.feedback = known
			b.rebuild()
		}
		return
	}
	if all.fetcher.inFlight() && all.reading == p {
		return
	}
	all.reading = p
	read := func(ctx context.Context) (branch.Feedback, error) { return m.client.Feedback(ctx, r) }
	fetch(m, &all.fetcher, read, func(feedback branch.Feedback, err error) {
		const mostKept = 8
		if all.byRow == nil || len(all.byRow) > mostKept {
			all.byRow = map[string]*pullFeedback{}
		}
		b.feedback = &pullFeedback{Feedback: feedback, of: p, at: m.now, err: err}
		all.byRow[r.ID] = b.feedback
		b.rebuild()
	})
}

// currentFeedback is empty until it has been read for the pull request as it is.
func (b *changesBody) currentFeedback() pullFeedback {
	if b.feedback == nil || b.feedback.of != b.row.Branch.OpenPull() {
		return pullFeedback{}
	}
	return *b.feedback
}

var checkGlyphs = map[forge.Result]span{
	forge.Failed:  {"✕ ", danger},
	forge.Pending: {"… ", info},
	forge.Passed:  {"✓ ", good},
}

// addPull lists the checks, with the telling lines of each failed one, and where the reviewers have commented.
func (b *changesBody) addPull() {
	r := b.row
	p := r.Branch.OpenPull()
	if p == nil {
		return
	}
	feedback := b.currentFeedback()
	b.items = append(b.items, changesItem{kind: headingItem, text: line{{"Pull request ", strong}, {p.URL, muted}}})
	state := styled(r.PullReading(time.Now()), pullStyle(r))
	if suggestsFix(r) {
		state = append(state, span{"   f", title}, span{" hands it back", muted})
	}
	b.addText(state)
	if r.Branch.Checks() != forge.Outdated {
		b.addChecks(p, feedback.Failures)
	}
	for _, c := range feedback.Requests {
		b.addRemark(c)
	}
	for i, t := range feedback.Threads {
		if b.lineOf(t) == nil {
			b.items = append(b.items, changesItem{kind: threadItem, thread: &feedback.Threads[i]})
		} else {
			const longest = 50 // the whole of it stands at its line
			start := text.Clip(text.Summary(t.Comments[0].Text), longest)
			listed := line{{"✎ ", warning}, {t.Place(), plain}, {"  " + start, muted}}
			b.items = append(b.items, changesItem{text: listed, thread: &feedback.Threads[i]})
		}
	}
	if len(feedback.Remarks) > 0 {
		b.addText(styled("In the conversation", muted))
	}
	for _, r := range feedback.Remarks {
		b.addRemark(r.Comment)
	}
	if feedback.err != nil {
		b.addText(styled(text.OfError(feedback.err), danger))
	}
}

func (b *changesBody) addRemark(c forge.Comment) {
	b.items = append(b.items, changesItem{kind: threadItem, thread: &forge.Thread{Comments: []forge.Comment{c}}})
}

// goToThread takes the cursor to a thread's line, or to the nearest that the diff has of its file, if it has any.
func (b *changesBody) goToThread(t *forge.Thread) (found bool) {
	nearest, least := b.cursor, math.MaxInt
	for i, it := range b.items {
		if it.kind != lineItem || it.file.Path != t.Path {
			continue
		}
		number := it.line().New
		if t.Removed {
			number = it.line().Old
		}
		if distance := max(number-t.Line, t.Line-number); number > 0 && distance < least {
			nearest, least = i, distance
		}
	}
	b.move(nearest - b.cursor)
	return least < math.MaxInt
}

func (b *changesBody) addChecks(p *branch.Pull, failures []branch.Failure) {
	var passed []string
	for _, c := range p.Checks {
		if c.Result == forge.Passed {
			passed = append(passed, c.Name)
			continue
		}
		l := line{checkGlyphs[c.Result], {c.Name, plain}}
		if c.Result == forge.Failed && c.Job == "" {
			l = append(l, span{"  " + c.URL, muted})
		}
		b.addText(l)
		if i := slices.IndexFunc(failures, func(f branch.Failure) bool { return f.Check == c }); i >= 0 {
			b.addLog(failures[i])
		}
	}
	if len(passed) > 0 {
		b.addText(line{checkGlyphs[forge.Passed], {text.Several(passed), plain}})
	}
}

func (b *changesBody) addLog(f branch.Failure) {
	lines := slices.Clone(f.Excerpt.Lines)
	if f.Excerpt.Omitted > 0 {
		lines = append(lines, "… "+text.Count(f.Excerpt.Omitted, "more line"))
	}
	if f.LogErr != nil {
		lines = []string{"its log cannot be read: " + text.OfError(f.LogErr)}
	}
	for _, row := range lines {
		b.addText(line{{"  │ ", faint}, {row, muted}})
	}
}

// lineOf is the line of the diff that a thread stands at, or nil. Its numbers hold only for the pull request's head.
func (b *changesBody) lineOf(t forge.Thread) *patch.Line {
	reading, f := b.row.Branch, b.Diff.File(t.Path)
	sameFile := reading.Pull.Head == reading.Tip && !slices.Contains(reading.Dirty, t.Path)
	if f == nil || t.Outdated || t.Line == 0 || len(t.Comments) == 0 || !sameFile {
		return nil
	}
	for _, l := range f.Lines() {
		if (t.Removed && l.Old == t.Line) || (!t.Removed && l.New == t.Line) {
			return l
		}
	}
	return nil
}

// threadsByLine places the threads in the view of all changes.
func (b *changesBody) threadsByLine() map[*patch.Line][]*forge.Thread {
	if b.view != allChanges {
		return nil
	}
	threads, atLine := b.currentFeedback().Threads, map[*patch.Line][]*forge.Thread{}
	for i, t := range threads {
		if l := b.lineOf(t); l != nil {
			atLine[l] = append(atLine[l], &threads[i])
		}
	}
	return atLine
}

// threadRows draws a thread below its line, or by itself under the name of its place.
func (b *changesBody) threadRows(it changesItem, width int) []line {
	bar := styled("┃ ", info)
	var rows []line
	if it.hunk != nil {
		bar = append(line{spaces(b.gutterWidth() - 2)}, bar...)
	} else if it.thread.Path != "" {
		rows = styled(it.thread.Place(), plain).wrap(width-bar.width(), 0)
	}
	for _, c := range it.thread.Comments {
		rows = append(rows, hanging(styled(c.Author+": ", muted), c.Text, info, width-bar.width())...)
	}
	return indentEach(bar, rows)
}

func threadWords(t *forge.Thread) string {
	var words []string
	for _, c := range t.Comments {
		words = append(words, c.Text)
	}
	return strings.Join(words, "\n")
}
