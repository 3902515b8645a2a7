package guess

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"handoff-tui/internal/handoff/markdown"
)

// Title prefers what says which work this is, since a first heading is often just "Session Handoff" and a date.
func (n Notes) Title(path, nextAction string) string {
	if title := n.Subject(); title != "" {
		return title
	}
	file := filepath.Base(path)
	name := strings.NewReplacer("-", " ", "_", " ").Replace(strings.TrimSuffix(file, filepath.Ext(file)))
	const shortest = 24
	goal := strings.TrimRight(sentencesUpTo(n.goal(), shortest), ":：")
	return cmp.Or(goal, subject(markdown.Plain(name)), nextAction, n.heading(), markdown.Plain(file))
}

// Subject is the work that the first heading names, or "".
func (n Notes) Subject() string { return subject(n.heading()) }

func (n Notes) heading() string {
	i := slices.IndexFunc(n.Blocks, func(b markdown.Block) bool { return b.Kind == markdown.Heading })
	isComment := len(n.Data.Fields) > 0 && len(n.Blocks) > 1
	if i < 0 || isComment {
		return ""
	}
	if opensHandoff := i == 0 && strings.Contains(n.Blocks[i].Name, "handoff"); opensHandoff || n.Blocks[i].Level == 1 {
		return markdown.Plain(n.Blocks[i].Text)
	}
	return ""
}

// sentencesUpTo cuts a text at the first end of a sentence after the given length.
func sentencesUpTo(text string, length int) string {
	if end := strings.Index(text[min(len(text), length):], ". "); end >= 0 {
		return text[:length+end+1]
	}
	return text
}

func (n Notes) goal() string {
	keys := oneOf("title", "topic", "goal", "objective", "task", "current task", "workstream", "summary", "description")
	if goal := cmp.Or(n.keyed(keys), n.keyed(oneOf("feature", "session", "phase", "project"))); goal != "" {
		return goal
	}
	labels := []string{"goal", "task", "topic", "objective", "focus", "feature", "project",
		"projeto", "proyecto", "projet", "projekt", "проект", "项目", "프로젝트"}
	if value, _ := markdown.Labelled(n.Blocks[:min(len(n.Blocks), 20)], labels...); !markdown.IsBlank(value) {
		return markdown.Plain(value)
	}
	for i, b := range n.Blocks {
		if goalWords.opens(b.Name) && !strings.ContainsAny(b.Name, "0123456789") {
			if goal := FirstStatement(markdown.Under(n.Blocks, i)); goal != "" {
				return goal
			}
		}
	}
	return cmp.Or(FirstStatement(n.tagged("original_task")), FirstStatement(n.tagged("current_state")))
}

// FirstStatement is the first paragraph or list item that says something.
func FirstStatement(blocks []markdown.Block) string {
	for _, b := range blocks {
		if (b.Kind == markdown.Prose || b.Kind == markdown.Item) && !markdown.IsBlank(b.Text) {
			return markdown.Plain(b.Text)
		}
	}
	return ""
}

// subject is a title without its "Handoff:" or "— Handoff", or "" if it holds nothing but such words and a date.
func subject(title string) string {
	if isGeneric(title) {
		return ""
	}
	for _, separator := range []string{": ", " — ", " – ", " - ", "："} {
		if before, after, ok := strings.Cut(title, separator); ok && isGeneric(before) {
			return subject(strings.TrimSpace(after))
		}
		if i := strings.LastIndex(title, separator); i > 0 && markdown.Words(title[i:]) != "" && isGeneric(title[i:]) {
			return strings.TrimSpace(title[:i])
		}
	}
	return title
}

func isGeneric(title string) bool {
	return !slices.ContainsFunc(strings.Fields(markdown.Words(title)), func(word string) bool {
		return !unicode.IsDigit(rune(word[0])) && !slices.Contains(genericWords, strings.TrimRight(word, "0123456789"))
	})
}
