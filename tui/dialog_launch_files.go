package tui

import (
	"fmt"
	"slices"

	"handoff-tui/relay/carry"
)

// addFiles lists the uncommitted files. Until the user chooses among them, the ticked ones come first, so that a small
// screen shows what goes along, and only a few of the others show.
func (d *launchDialog) addFiles(b *box, width int) {
	const shownUnticked = 4
	files, more := d.dryRun.Files, 0
	if len(files) == 0 {
		return
	}
	if d.cursor == none {
		ticked := slices.DeleteFunc(slices.Clone(files), func(f carry.File) bool { return !d.isTicked(f) })
		unticked := slices.DeleteFunc(slices.Clone(files), d.isTicked)
		more = max(len(unticked)-shownUnticked, 0)
		files = slices.Concat(ticked, unticked[:len(unticked)-more])
	}
	b.add(styled("Uncommitted files: the ticked ones go along", strong))
	for i, f := range files {
		b.add(choice(i == d.cursor, checkbox(d.isTicked(f)), f.Path, string(f.Reason)).wrap(width, len("  [x] "))...)
		if i == d.cursor {
			b.focusLast()
		}
	}
	if more > 0 {
		b.add(styled(fmt.Sprintf("      and %d more that are left", more), muted))
	}
	b.addBlank()
}

func (d *launchDialog) isTicked(f carry.File) bool {
	if ticked, chosen := d.ticks[f.Path]; chosen {
		return ticked && f.Reason != carry.Repository
	}
	return f.Carried
}

func (d *launchDialog) fileKey(m *model, key string) {
	switch key {
	case "space":
		current := d.dryRun.Files[d.cursor]
		d.setTicks(m, func(f carry.File) bool {
			if f == current {
				return !d.isTicked(f)
			}
			return d.isTicked(f)
		})
	case "a", "n":
		d.setTicks(m, func(carry.File) bool { return key == "a" })
	case "enter", "esc", "c", "q":
		d.cursor = none
	default:
		moveCursor(&d.cursor, key, len(d.dryRun.Files))
	}
}

// setTicks makes the ticks the user's own choice, which no later dry run adds to.
func (d *launchDialog) setTicks(m *model, ticked func(carry.File) bool) {
	ticks := map[string]bool{}
	var paths []string
	for _, f := range d.dryRun.Files {
		ticks[f.Path] = ticked(f)
		if ticks[f.Path] {
			paths = append(paths, f.Path)
		}
	}
	d.ticks = ticks
	d.options.Carry = d.dryRun.Carrying(paths)
	d.prepare(m)
}
