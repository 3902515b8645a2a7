package tui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/internal/text"
	"handoff-tui/relay/batch"
	"handoff-tui/relay/land"
	"handoff-tui/relay/worktree"
)

// shownOutput is how many lines of a gate's or a setup's output show under its item.
const shownOutput = 6

// batchProgressDialog follows a batch, and then sums it up.
type batchProgressDialog struct {
	dryRun  *batchDryRun
	task    *task // nil once it has ended
	running map[*batch.Item]*itemProgress
	results map[*batch.Item]batch.Result
	summary batch.Summary
	landed  []string // the rows that x cleans up
}

type itemProgress struct {
	step   string
	output []string
}

func (m *model) startBatch(dryRun *batchDryRun, choices batchChoices) {
	d := &batchProgressDialog{
		dryRun: dryRun, running: map[*batch.Item]*itemProgress{}, results: map[*batch.Item]batch.Result{},
	}
	m.open(d)
	moveOn := m.moveOnLater()
	run := func(ctx context.Context) (*batch.Summary, error) {
		for _, s := range dryRun.setups {
			if err := approveSetup(m.client, s); err != nil {
				return nil, err
			}
		}
		summary := m.client.RunBatch(ctx, dryRun, d.progress(m))
		choices.remember(context.WithoutCancel(ctx), m.client, summary)
		return &summary, summary.Err() // the error is for a dashboard that quits before it shows the summary
	}
	name := fmt.Sprint(dryRun.Verb.Doing, " ", len(dryRun.Included()))
	d.task = startTask(m, name, run, func(summary *batch.Summary, err error) {
		d.task = nil
		if summary == nil {
			m.close(d)
			m.report("", err)
			return
		}
		d.finish(m, *summary, moveOn)
		if !m.isOpen(d) {
			m.openBelow(d)
		}
	})
	d.task.advice = "An interrupt loses nothing, and what has not begun is not tried."
}

// progress passes on what the task's goroutines report.
func (d *batchProgressDialog) progress(m *model) batch.Progress {
	begin := func(item *batch.Item) land.Progress {
		p := &itemProgress{step: d.dryRun.Verb.Doing}
		m.send(func() { d.running[item] = p })
		return land.Progress{
			Begin: func(step string) { m.send(func() { p.step, p.output = step, nil }) },
			Output: worktree.Lines(func(row string) {
				m.send(func() { p.output = append(p.output[max(len(p.output)-shownOutput+1, 0):], row) })
			}),
		}
	}
	end := func(r batch.Result) {
		m.send(func() {
			delete(d.running, r.Item)
			d.results[r.Item] = r
		})
	}
	return batch.Progress{Begin: begin, End: end}
}

func (d *batchProgressDialog) finish(m *model, summary batch.Summary, moveOn func(...string)) {
	d.summary = summary
	m.client.Refresh()
	var done []string
	for _, r := range summary.In(batch.Done) {
		done = append(done, r.ID)
	}
	switch summary.Verb {
	case batch.Dismissing:
	case batch.Launching:
		if len(done) > 0 && m.isOpen(d) {
			m.selectRow(done[0])
		}
	case batch.Landing:
		d.landed = done
		moveOn(done...)
	default:
		moveOn(done...)
	}
	for _, f := range m.dialogs {
		if f.dialog == d {
			f.top, f.scrolled = 0, false // the summary starts with what went wrong
		}
	}
}

func (d *batchProgressDialog) box(m *model, width int) box {
	labels := labelsOf(d.dryRun.Items, width)
	if d.task == nil {
		return d.summaryBox(m.home, labels, width)
	}
	included := d.dryRun.Included()
	b := box{
		title: fmt.Sprintf("%s: %d of %d done", text.Capital(d.dryRun.Verb.Doing), len(d.results), len(included)),
		hints: []hint{backgroundHint, {"x", "interrupt"}},
	}
	for _, item := range included {
		if r, ended := d.results[item]; ended {
			b.add(d.resultLines(m.home, r, labels[item], width)...)
		} else if p := d.running[item]; p != nil {
			b.add(hanging(append(styled("… ", info), labels[item]...), m.home.short(p.step), info, width)...)
			b.add(outputLines(p.output, width)...)
			b.focusLast()
		} else {
			b.add(slices.Concat(line{spaces(2)}, labels[item], styled("waits", muted)))
		}
	}
	return b
}

func outputLines(rows []string, width int) []line {
	var lines []line
	for _, row := range rows[max(len(rows)-shownOutput, 0):] {
		lines = append(lines, line{{"  │ ", faint}, {row, muted}}.clip(width))
	}
	return lines
}

// gateOutputLines shows the end of a failed gate's output. A single line is left out, since the result quotes it.
func gateOutputLines(err error, width int) []line {
	gate, failed := errors.AsType[*land.GateError](err)
	if !failed {
		return nil
	}
	rows := strings.Split(strings.TrimSpace(gate.Output), "\n")
	if len(rows) == 1 {
		return nil
	}
	return outputLines(rows, width)
}

func (d *batchProgressDialog) resultLines(h home, r batch.Result, label line, width int) []line {
	glyph, st := span{"– ", warning}, warning
	switch r.State {
	case batch.Done, batch.InReview:
		glyph, st = span{"✓ ", good}, plain
	case batch.Failed:
		glyph, st = span{"✕ ", danger}, danger
	}
	return hanging(append(line{glyph}, label...), h.short(r.Text(d.dryRun.Verb)), st, width)
}

func (d *batchProgressDialog) summaryBox(h home, labels map[*batch.Item]line, width int) box {
	b := box{title: d.summary.String()}
	for _, state := range []batch.State{batch.Failed, batch.LeftOut, batch.NotTried, batch.InReview, batch.Done} {
		for _, r := range d.summary.In(state) {
			b.add(d.resultLines(h, r, labels[r.Item], width)...)
			b.add(gateOutputLines(r.Err, width)...)
			for _, note := range slices.DeleteFunc(slices.Clone(r.Notes), land.IsRoutine) {
				b.add(hanging(styled("  ! ", warning), h.short(note), plain, width)...)
			}
		}
	}
	if slices.ContainsFunc(d.summary.Results, batch.Result.Blocked) {
		b.foot = append([]line{nil}, paragraphs("On a blocked row, f hands the cause to its successor.", muted, width)...)
	}
	if len(d.landed) > 0 {
		b.addHint("x", fmt.Sprintf("clean up the %d landed", len(d.landed)))
	}
	b.hints = append(b.hints, closeHint)
	return b
}

func (d *batchProgressDialog) key(m *model, key tea.KeyPressMsg) bool {
	switch k := key.String(); {
	case d.task != nil && k == "x":
		d.task.interrupt()
	case d.task == nil && k == "enter":
		m.close(d)
	case k == "x" && len(d.landed) > 0:
		m.close(d)
		m.openBatch(&cleanupChoices{rows: batch.Rows{Named: d.landed}}, &list{})
	default:
		return false
	}
	return true
}
