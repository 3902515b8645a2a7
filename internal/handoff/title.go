package handoff

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// title prefers what says which work this is, since a first heading is often just "Session Handoff" and a date.
func (d *document) title(h Handoff) string {
	first, title := "", ""
	if i := slices.IndexFunc(d.blocks, func(b block) bool { return b.kind == heading }); i >= 0 && d.blocks[i].level == 1 && !d.data {
		first = plain(d.blocks[i].text)
		title = subject(first)
	}
	switch h.Format {
	case Task:
		title = h.NextAction
	case Relay:
		title = cmp.Or(title, h.NextAction)
	case Memory:
		done, _ := d.section("done")
		title = firstStatement(done)
	}
	if title == "" {
		title = cmp.Or(d.goal(), subject(plain(strings.NewReplacer("-", " ", "_", " ").Replace(stem(h.Path)))), h.NextAction, first)
	}
	return cmp.Or(title, plain(filepath.Base(h.Path)))
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

func (d *document) goal() string {
	for _, keys := range []preference{oneOf("title", "topic", "goal", "task", "summary", "description"), oneOf("session", "phase", "project")} {
		if goal := d.keyed(keys); strings.ContainsFunc(goal, unicode.IsLetter) {
			return goal
		}
	}
	if value, _ := labelled(d.blocks[:min(len(d.blocks), 20)], "goal", "task", "topic", "objective"); !isBlank(value) {
		return plain(value)
	}
	for _, name := range []string{"goal", "objective", "task", "current task", "original task"} {
		if blocks, _ := d.section(name); firstStatement(blocks) != "" {
			return firstStatement(blocks)
		}
	}
	return firstStatement(d.tagged("original_task"))
}

func firstStatement(blocks []block) string {
	for _, b := range blocks {
		if (b.kind == prose || b.kind == item) && !isBlank(b.text) {
			return plain(b.text)
		}
	}
	return ""
}

// subject is a title without its opening "Handoff:", or "" if it holds nothing but such words and a date.
func subject(title string) string {
	if isGeneric(title) {
		return ""
	}
	for _, separator := range []string{": ", " — ", " – ", " - ", "："} {
		if before, after, ok := strings.Cut(title, separator); ok && isGeneric(before) {
			return strings.TrimSpace(after)
		}
	}
	return title
}

func isGeneric(title string) bool {
	const generic = " agent ai claude codex context continue current doc document for hand handoff handoffs handover here latest md next note notes " +
		"off project prompt readme session state status summary t the to utc whats work z " +
		"am pm cet cest est edt pst pdt jst kst blocking constraints read before anything else january february march april may june july august september october november december 交接 交接文档 引き継ぎ 인수인계 "
	for word := range strings.FieldsSeq(words(title)) {
		if !unicode.IsDigit(rune(word[0])) && !strings.Contains(generic, " "+strings.TrimRight(word, "0123456789")+" ") {
			return false
		}
	}
	return true
}
