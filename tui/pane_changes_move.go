package tui

import (
	"slices"
	"strings"
)

// statusRows is how many rows above the items say what is shown.
const statusRows = 1

func (b *changesBody) count() int { return len(b.items) }

func (b *changesBody) fit(height int) {
	b.setHeight(height - statusRows)
	if b.isDraft(b.items[b.cursor]) {
		b.reveal()
	}
}

func (b *changesBody) resize(width int) {
	if width != b.width {
		b.width, b.drawn = width, nil
	}
}

// next finds the nearest item after the cursor, or before it, for which a condition holds.
func (b *changesBody) next(by int, holds func(item int) bool) (item int, found bool) {
	for item = b.cursor + by; item >= 0 && item < len(b.items); item += by {
		if holds(item) {
			return item, true
		}
	}
	return b.cursor, false
}

func (b *changesBody) stepFile(by int) (found bool) {
	item, found := b.next(by, func(i int) bool { return b.items[i].kind == fileItem })
	if found {
		b.moveToFile(item)
	}
	return found
}

// moveToFile puts a file's name in the first row, and the blank row before it out of sight.
func (b *changesBody) moveToFile(item int) { b.moveTo(item, -1) }

// stepChange goes to the start of a run of changed lines.
func (b *changesBody) stepChange(by int) (found bool) {
	item, found := b.next(by, func(i int) bool {
		it := b.items[i]
		return it.kind == lineItem && it.line().Changed() && (it.index == 0 || !it.hunk.Lines[it.index-1].Changed())
	})
	if found {
		b.moveTo(item, b.height/3)
	}
	return found
}

// nextComment starts again at the top after the last one, and looks among all changes if the view has none.
func (b *changesBody) nextComment() {
	isComment := func(it changesItem) bool { return it.kind == commentItem }
	if !slices.ContainsFunc(b.items, isComment) {
		b.setView(allChanges)
	}
	item, found := b.next(1, func(i int) bool { return isComment(b.items[i]) })
	if !found {
		item = slices.IndexFunc(b.items, isComment)
	}
	b.moveTo(item, b.height/2)
}

// toFileList puts the cursor on the current file in the list of files.
func (b *changesBody) toFileList() {
	current := b.items[b.cursor].file
	first := slices.IndexFunc(b.items, func(it changesItem) bool { return it.kind == listedFileItem })
	place := max(slices.Index(b.diff().Files, current), 0)
	b.moveTo(first+place, min(place+1, b.height-1))
}

// goToListed shows the commit or the file that the cursor is on in its list.
func (b *changesBody) goToListed() {
	it := b.items[b.cursor]
	if it.kind == commitItem {
		b.showCommit(*it.commit)
		return
	}
	if it.thread != nil {
		b.goToThread(it.thread)
		return
	}
	header, _ := b.next(1, func(i int) bool { return b.items[i].kind == fileItem && b.items[i].file == it.file })
	b.moveToFile(header)
}

// click puts the cursor on the item in a row of the pane, counted from the first below its title.
func (b *changesBody) click(row int) {
	if visible := b.visible(); row >= statusRows && row-statusRows < len(visible) {
		b.cursor = visible[row-statusRows].item
	}
}

func (b *changesBody) search(query string) {
	b.query, b.drawn = query, nil
	b.findMatches()
	b.current = 0
	b.jump(0)
}

func (b *changesBody) findMatches() {
	b.matches = b.matches[:0]
	if b.query == "" {
		return
	}
	for i, it := range b.items {
		if strings.Contains(strings.ToLower(it.words()), b.query) {
			b.matches = append(b.matches, i)
		}
	}
	b.current = max(min(b.current, len(b.matches)-1), 0)
}

func (b *changesBody) jump(by int) {
	if n := len(b.matches); n > 0 {
		b.current = (b.current + by + n) % n
		b.moveTo(b.matches[b.current], b.height/2)
	}
}
