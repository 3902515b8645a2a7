package tui

import (
	"context"
	"errors"
	"strings"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/monitor"
	"handoff-tui/relay/land"
)

// fixDialog shows all that would be sent to a successor about its pull request.
type fixDialog struct {
	row     *monitor.Row
	fetcher fetcher
	dryRun  *land.Fix
	err     error
}

// fix sends a red gate, a conflict or uncommitted files at once, since those are our own words and have been shown.
func (m *model) fix() {
	r := m.successors.row()
	if r.Branch.OpenPull() != nil {
		m.openFix(r)
		return
	}
	m.finishWith(r, "asking "+r.Name+" for a fix", func(ctx context.Context) (string, error) {
		dryRun, err := m.client.PrepareFix(ctx, r.ID)
		if err != nil {
			return "", err
		}
		if dryRun.OfPull {
			return "", errors.New(r.Name + " turns out to have a pull request: press f again, to read what would be sent")
		}
		return "handed to " + r.Name + ": " + r.Reason, m.client.Fix(ctx, dryRun)
	})
}

func (m *model) openFix(r *monitor.Row) {
	d := &fixDialog{row: r}
	m.open(d)
	read := func(ctx context.Context) (*land.Fix, error) { return m.client.PrepareFix(ctx, r.ID) }
	fetch(m, &d.fetcher, read, func(dryRun *land.Fix, err error) { d.dryRun, d.err = dryRun, err })
}

func (d *fixDialog) box(m *model, width int) box {
	b := checkingBox("Send this to " + d.row.Name + "?")
	switch {
	case d.err != nil:
		b.body = errorLines(d.err, width)
	case d.dryRun != nil:
		b.body = messageLines(d.dryRun.Message, width)
		b.hints = []hint{{"enter", "read on, then send"}, cancelHint}
		if m.top().top+m.dialogRoom() >= len(b.body) {
			b.hints[0].label = "send"
		}
	}
	return b
}

func messageLines(message string, width int) []line {
	var lines []line
	for row := range strings.SplitSeq(message, "\n") {
		if quote, foreign := strings.CutPrefix(row, ">"); foreign {
			lines = append(lines, hanging(styled("> ", muted), strings.TrimPrefix(quote, " "), warning, width)...)
		} else {
			lines = append(lines, styled(row, plain).wrap(width, 0)...)
		}
	}
	return lines
}

// key sends only once the end of the message has been on the screen. Until then enter turns the page.
func (d *fixDialog) key(m *model, key tea.KeyPressMsg) bool {
	if key.String() != "enter" || d.dryRun == nil {
		return false
	}
	f := m.top()
	if b, top, page := f.measure(m); top+page < len(b.body) {
		f.scroll(m, max(page-1, 1))
		return true
	}
	m.close(d)
	m.finishWith(d.row, "asking "+d.row.Name+" for a fix", func(ctx context.Context) (string, error) {
		return "handed to " + d.row.Name + ": " + d.dryRun.Reason, m.client.Fix(ctx, d.dryRun)
	})
	return true
}

// suggestsFix leaves out a pull request that can merge and has no threads, since its approval counts as a remark.
func suggestsFix(r *monitor.Row) bool {
	if r.Can(monitor.Fix) != nil {
		return false
	}
	return r.Verdict != monitor.Ready || r.HasUncommitted() || r.Pull().Threads() != ""
}
