package tui

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"handoff-tui/internal/forge"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/patch"
	"handoff-tui/internal/text"
)

type changesItemKind uint8

const (
	textItem changesItemKind = iota
	headingItem
	commitItem
	listedFileItem
	fileItem
	hunkItem
	lineItem
	commentItem
	threadItem
)

// changesItem is one stop of the cursor in the Changes pane. Which fields it has depends on its kind.
type changesItem struct {
	kind    changesItemKind
	text    line
	commit  *git.Logged
	file    *patch.File
	hunk    *patch.Hunk
	index   int // of a line in its hunk
	comment *placedComment
	thread  *forge.Thread
}

// placedComment is a comment with its place in the current view.
type placedComment struct {
	ledger.Comment
	patch.Place
}

// line is the line of the diff that the item is or stands at, or nil.
func (it changesItem) line() *patch.Line {
	if it.hunk == nil {
		return nil
	}
	return it.hunk.Lines[it.index]
}

// words is what a search looks through.
func (it changesItem) words() string {
	switch it.kind {
	case commitItem:
		return it.commit.Subject
	case listedFileItem, fileItem:
		return it.file.Path
	case lineItem:
		return it.line().Text
	case commentItem:
		return it.comment.Text
	case threadItem:
		return threadWords(it.thread)
	}
	return it.text.String()
}

// build lists the items of the current view. There is always one.
func (b *changesBody) build() {
	d := b.diff()
	b.items, b.drawn = make([]changesItem, 0, len(b.items)), nil
	b.addIntroduction()
	atLine := map[*patch.Line][]*placedComment{}
	for _, c := range b.comments {
		place := d.Find(c.Anchor)
		if b.view == allChanges || place.Exact {
			atLine[place.Line] = append(atLine[place.Line], &placedComment{c, place})
		}
	}
	if len(atLine[nil]) > 0 {
		b.addHeading("Comments on files that are no longer in the diff")
		b.addComments(changesItem{}, atLine[nil])
	}
	if len(d.Files) > 0 {
		b.addHeading(filesHeading(d))
	}
	for _, f := range d.Files {
		b.items = append(b.items, changesItem{kind: listedFileItem, file: f})
	}
	highest, threads := 0, b.threadsByLine()
	for _, f := range d.Files {
		highest = max(highest, b.addFile(f, atLine, threads))
	}
	b.numberWidth = max(len(strconv.Itoa(highest)), 3)
	b.findMatches()
}

func (b *changesBody) addText(l line) { b.items = append(b.items, changesItem{text: l}) }

func (b *changesBody) addHeading(name string) {
	b.items = append(b.items, changesItem{kind: headingItem, text: styled(name, strong)})
}

func (b *changesBody) addIntroduction() {
	switch b.view {
	case allChanges:
		b.addText(b.summary)
		b.addPull()
		b.addCommits()
	case newChanges:
		b.addText(b.newsSummary())
	case oneCommit:
		b.addMessage()
	}
	for _, err := range []error{b.err, b.commitErr, b.commentsErr} {
		if err != nil {
			b.addText(styled(text.OfError(err), danger))
		}
	}
	if d := b.diff(); d.Cut && b.err == nil && b.commitErr == nil {
		const cut = "The diff is over %s, so its last files are left out: run `git diff %s` in the worktree."
		b.addText(styled(fmt.Sprintf(cut, text.Size(git.MaxPatch), git.Short(d.From)), warning))
	}
}

func (b *changesBody) newsSummary() line {
	switch {
	case !b.loaded:
		return nil
	case b.news.Lines == 0:
		return styled("Nothing is new since you last looked.", muted)
	case len(b.baseline) == 0:
		return styled("This is your first look, so all of it is new.", muted)
	}
	return styled("What you have not been shown yet, and what has changed since you were.", muted)
}

func (b *changesBody) addCommits() {
	if !b.loaded {
		return
	}
	if len(b.Commits) > 0 {
		b.addHeading(text.Count(max(len(b.Commits), b.row.Branch.Ahead), "commit"))
	}
	for _, commit := range b.steps() {
		b.items = append(b.items, changesItem{kind: commitItem, commit: &commit})
	}
}

func (b *changesBody) addMessage() {
	b.addText(b.commitLine(b.commit))
	if b.commit.Merge {
		b.addText(styled("This is a merge. The diff shows what it brought to the branch.", muted))
	}
	for row := range strings.Lines(b.commit.Body) {
		b.addText(styled(strings.TrimRight(row, "\r\n"), muted))
	}
	switch {
	case b.commitDiff == nil:
		b.addText(styled("reading…", muted))
	case len(b.commitDiff.Files) == 0 && !b.commitDiff.Cut:
		b.addText(styled("It changes no file.", muted))
	}
}

func filesHeading(d *patch.Diff) string {
	added, removed := 0, 0
	for _, f := range d.Files {
		more, fewer := f.Size()
		added, removed = added+more, removed+fewer
	}
	return fmt.Sprintf("%s, +%d −%d", text.Count(len(d.Files), "file"), added, removed)
}

// addFile returns the highest number of its lines.
func (b *changesBody) addFile(
	f *patch.File,
	atLine map[*patch.Line][]*placedComment,
	threads map[*patch.Line][]*forge.Thread,
) (highest int) {
	b.items = append(b.items, changesItem{kind: fileItem, file: f})
	for h := range f.Hunks {
		hunk := &f.Hunks[h]
		first := hunk.Lines[0]
		followsText := h > 0 && f.Hunks[h-1].Lines[0].Kind != patch.Remark
		if first.Number() > 1 || followsText {
			b.items = append(b.items, changesItem{kind: hunkItem, file: f, hunk: hunk})
		}
		for i, l := range hunk.Lines {
			item := changesItem{kind: lineItem, file: f, hunk: hunk, index: i}
			b.items = append(b.items, item)
			b.addComments(item, atLine[l])
			for _, t := range threads[l] {
				item.kind, item.thread = threadItem, t
				b.items = append(b.items, item)
			}
			highest = max(highest, l.Old, l.New)
		}
	}
	return highest
}

func (b *changesBody) addComments(at changesItem, comments []*placedComment) {
	for _, c := range comments {
		at.kind, at.comment = commentItem, c
		b.items = append(b.items, at)
	}
}

// bookmark is the reader's place in terms that outlast a reload.
type bookmark struct {
	item   changesItem
	anchor patch.Anchor // of the item's line
	index  int
	above  int // rows
}

func (b *changesBody) bookmark() bookmark {
	item := b.items[b.cursor]
	mark := bookmark{item: item, index: b.cursor, above: b.rowsAbove()}
	if l := item.line(); l != nil {
		mark.anchor = item.file.Anchor(l)
	}
	return mark
}

// restore goes back to the item of a bookmark, else to the line that has come nearest to it, else to its index.
func (b *changesBody) restore(mark bookmark) {
	old := mark.item
	nearest := b.diff().Find(mark.anchor).Line
	isSame := func(it changesItem) bool {
		switch {
		case it.kind != old.kind:
			return false
		case it.kind == commitItem:
			return it.commit.Subject == old.commit.Subject
		case it.kind == listedFileItem, it.kind == fileItem:
			return it.file.Path == old.file.Path
		case it.kind == commentItem:
			return it.comment.Key == old.comment.Key
		}
		return nearest != nil && it.line() == nearest
	}
	isNearest := func(it changesItem) bool { return it.kind == lineItem && it.line() == nearest }
	index := slices.IndexFunc(b.items, isSame)
	if index < 0 {
		index = slices.IndexFunc(b.items, isNearest)
	}
	if index < 0 {
		index = mark.index
	}
	b.moveTo(index, mark.above)
}

// rebuild lists the items again, and keeps the reader's place.
func (b *changesBody) rebuild() {
	place := b.bookmark()
	b.build()
	b.restore(place)
}
