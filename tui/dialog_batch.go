package tui

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/ansi"
	"handoff-tui/internal/text"
	"handoff-tui/relay/batch"
	"handoff-tui/relay/land"
)

// batchDialog is the one confirmation of an action on all that is marked.
type batchDialog struct {
	choices   batchChoices
	list      *list // whose marks are cleared once it is confirmed
	fetcher   fetcher
	dryRun    *batchDryRun // of earlier choices while the fetcher is in flight
	err       error        // of the dry run
	showSteps bool
}

// batchChoices is the part of a batchDialog in which the actions differ.
type batchChoices interface {
	request(*model) batch.Request
	// addTo adds the hints and the foot of its own keys.
	addTo(m *model, b *box, dryRun *batchDryRun, width int)
	// key takes one of those keys, and calls changed when the request has become another.
	key(m *model, key string, dryRun *batchDryRun, changed func()) (handled bool)
	// remember stores what the user has chosen. It is called off the UI loop, once the dialog has closed.
	remember(context.Context, client, batch.Summary)
}

func (m *model) openBatch(choices batchChoices, marked *list) {
	d := &batchDialog{choices: choices, list: marked}
	m.open(d)
	d.prepare(m)
}

func (d *batchDialog) prepare(m *model) {
	request := d.choices.request(m)
	read := func(ctx context.Context) (*batchDryRun, error) { return m.client.PrepareBatch(ctx, request) }
	fetch(m, &d.fetcher, read, func(dryRun *batchDryRun, err error) { d.dryRun, d.err = dryRun, err })
}

func (d *batchDialog) box(m *model, width int) box {
	b := checkingBox("Marked")
	if d.fetcher.inFlight() {
		return b
	}
	if d.err != nil {
		b.body = errorLines(d.err, width)
		return b
	}
	included, verb := d.dryRun.Included(), d.dryRun.Verb.Do
	b = box{title: fmt.Sprintf("%s %d of %d", text.Capital(verb), len(included), len(d.dryRun.Items))}
	if d.dryRun.InTurn && len(included) > 1 {
		b.title += ", in this order"
	}
	labels := labelsOf(d.dryRun.Items, width)
	b.addSection(gateLines(included, width))
	for _, s := range d.dryRun.setups {
		b.add(setupLines(s, width)...)
	}
	b.addSection(leftOutLines(m.home, d.dryRun.Items, labels, width))
	if len(b.body) > 0 && len(included) > 0 {
		b.add(paragraphs(cmp.Or(d.dryRun.About, "To "+verb), title, width)...)
	}
	for _, item := range included {
		b.add(d.itemLines(m.home, item, labels[item], width)...)
	}
	if len(included) > 0 {
		b.addHint("enter", fmt.Sprint(verb, " ", len(included)))
	}
	d.choices.addTo(m, &b, d.dryRun, width)
	if slices.ContainsFunc(included, func(item *batch.Item) bool { return len(item.Steps) > 0 }) {
		b.addHint("v", "steps")
	}
	b.hints = append(b.hints, cancelHint)
	return b
}

// labelsOf names the items in one column. It adds the repository if there are several, and the id to a shared name.
func labelsOf(items []*batch.Item, width int) map[*batch.Item]line {
	named := map[string]int{}
	for _, item := range items {
		named[item.Name]++
	}
	severalRepos := slices.ContainsFunc(items, func(item *batch.Item) bool { return item.Repo != items[0].Repo })
	labels, widest := map[*batch.Item]line{}, 0
	for _, item := range items {
		var more line
		if severalRepos && item.Repo != "" {
			more = append(more, span{" " + filepath.Base(item.Repo), muted})
		}
		if named[item.Name] > 1 {
			more = append(more, span{" " + filepath.Base(item.ID), muted})
		}
		more = more.clip(width / 4)
		labels[item] = append(styled(item.Name, strong).clip(width*2/5-more.width()), more...)
		widest = max(widest, labels[item].width())
	}
	for item, label := range labels {
		labels[item] = label.fit(widest + gutter)
	}
	return labels
}

// gateLines lists every gate once for each repository.
func gateLines(items []*batch.Item, width int) []line {
	var lines []line
	seen := map[string]bool{}
	for _, item := range items {
		key := item.Repo + "\x00" + strings.Join(item.Gates, "\x00")
		unchecked := item.Ungated && len(item.Gates) == 0
		if seen[key] || (len(item.Gates) == 0 && !unchecked) {
			continue
		}
		seen[key] = true
		heading := styled("Gates in "+filepath.Base(item.Repo), title)
		if unchecked {
			heading = append(heading, span{": none, so its rows land unchecked", attention})
		} else if item.Ungated {
			heading = append(heading, span{": its base names none, so the one that you last typed runs", muted})
		}
		lines = append(lines, heading.wrap(width, 0)...)
		for _, gate := range item.Gates {
			lines = append(lines, hanging(styled("  $ ", muted), ansi.Reveal(gate), plain, width)...)
		}
	}
	return lines
}

func leftOutLines(h home, items []*batch.Item, labels map[*batch.Item]line, width int) []line {
	var lines []line
	for _, item := range items {
		var causes []string
		for _, why := range item.LeftOut {
			causes = append(causes, why.Cause)
		}
		if len(causes) > 0 {
			label := append(styled("– ", warning), labels[item]...)
			lines = append(lines, hanging(label, h.short(strings.Join(causes, "\n")), warning, width)...)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return append([]line{styled("Left out", title)}, lines...)
}

func (d *batchDialog) itemLines(h home, item *batch.Item, label line, width int) []line {
	label = append(styled("· ", accent), label...)
	room := width - label.width()
	lines := paragraphs(h.short(item.Effect), plain, room)
	for _, text := range item.Warnings {
		lines = append(lines, hanging(styled("! ", warning), h.short(text), warning, room)...)
	}
	if item.Publishes != "" {
		lines = append(lines, descriptionLines(land.ParseDescription(item.Publishes), room)...)
	}
	lines = indent(label, lines)
	if d.showSteps {
		for _, step := range item.Steps {
			lines = append(lines, hanging(styled("    ", muted), h.short(step), muted, width)...)
		}
	}
	return lines
}

func (d *batchDialog) key(m *model, key tea.KeyPressMsg) bool {
	switch k := key.String(); {
	case d.fetcher.inFlight() || d.err != nil:
		return false
	case k == "v":
		d.showSteps = !d.showSteps
	case k == "enter" && len(d.dryRun.Included()) > 0:
		d.approve(m, d.dryRun.setups)
	default:
		return d.choices.key(m, k, d.dryRun, func() { d.prepare(m) })
	}
	return true
}

// approve asks about each setup that needs it, and then starts the batch.
func (d *batchDialog) approve(m *model, setups []setup) {
	if len(setups) > 0 {
		m.afterApproval(setups[0], func() { d.approve(m, setups[1:]) })
		return
	}
	m.close(d)
	d.list.marks = nil
	m.startBatch(d.dryRun, d.choices)
}
