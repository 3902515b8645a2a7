package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/patch"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
)

// placedComment is a comment whose anchor has the path and the number that its line has now, if that was found.
type placedComment struct {
	ledger.Comment
	found bool
}

// Message is the text that a session gets for some comments, in the order of their files and lines.
func Message(comments []ledger.Comment, d *patch.Diff) string {
	placed := make([]placedComment, len(comments))
	for i, c := range comments {
		place := d.Find(c.Anchor)
		if place.Exact {
			c.Anchor.Path, c.Anchor.Line = place.File.Path, place.Line.Number()
			c.Anchor.Kind = place.Line.Kind
		}
		placed[i] = placedComment{c, place.Exact}
	}
	slices.SortStableFunc(placed, func(a, b placedComment) int {
		return cmp.Or(cmp.Compare(a.Anchor.Path, b.Anchor.Path), cmp.Compare(a.Anchor.Line, b.Anchor.Line))
	})
	var message strings.Builder
	fmt.Fprintf(&message, "I have reviewed your changes. Please address %s:", text.Count(len(placed), "comment"))
	for i, c := range placed {
		fmt.Fprintf(&message, "\n\n%d. %s\n> %s\n%s", i+1, c.location(), ansi.Reveal(c.Quote), ansi.Sanitize(c.Text))
	}
	return secret.Mask(message.String())
}

func (c placedComment) location() string {
	location := strings.ReplaceAll(ansi.Reveal(c.Anchor.Path), "\n", `\n`)
	if c.Anchor.Line > 0 {
		location += fmt.Sprint(":", c.Anchor.Line)
	}
	var notes []string
	switch c.Anchor.Kind {
	case patch.Removed:
		notes = append(notes, "a line that you removed, by its old number")
	case patch.Remark:
		notes = append(notes, "the file as a whole")
	}
	switch {
	case c.found:
	case c.Commit != "":
		notes = append(notes, "in commit "+git.Short(c.Commit))
	default:
		notes = append(notes, "as it was when I read it")
	}
	if len(notes) == 0 {
		return location
	}
	return location + " (" + strings.Join(notes, "; ") + ")"
}
