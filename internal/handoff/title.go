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
	if i := slices.IndexFunc(d.blocks, func(b block) bool { return b.kind == heading }); i >= 0 && !d.data &&
		(d.blocks[i].level == 1 || i == 0 && strings.Contains(d.blocks[i].name, "handoff")) {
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
		title = cmp.Or(firstSentence(d.goal()), subject(plain(strings.NewReplacer("-", " ", "_", " ").Replace(stem(h.Path)))), h.NextAction, first)
	}
	return cmp.Or(title, plain(filepath.Base(h.Path)))
}

func firstSentence(text string) string {
	const shortest = 24
	if end := strings.Index(text[min(len(text), shortest):], ". "); end >= 0 {
		return text[:shortest+end+1]
	}
	return strings.TrimRight(text, ":：")
}

func (d *document) goal() string {
	for _, keys := range []preference{oneOf("title", "topic", "goal", "objective", "task", "current_task", "workstream", "summary", "description"),
		oneOf("feature", "session", "phase", "project")} {
		if goal := d.keyed(keys); goal != "" {
			return goal
		}
	}
	if value, _ := labelled(d.blocks[:min(len(d.blocks), 20)], "goal", "task", "topic", "objective", "focus", "feature", "project", "projeto", "proyecto", "projet", "projekt", "проект", "项目", "프로젝트"); !isBlank(value) {
		return plain(value)
	}
	for i := range d.blocks {
		if b := &d.blocks[i]; b.kind == heading && goalWords.opens(b.name) && !strings.ContainsAny(b.name, "0123456789") {
			if goal := firstStatement(under(d.blocks, i)); goal != "" {
				return goal
			}
		}
	}
	return cmp.Or(firstStatement(d.tagged("original_task")), firstStatement(d.tagged("current_state")))
}

func firstStatement(blocks []block) string {
	for _, b := range blocks {
		if (b.kind == prose || b.kind == item) && !isBlank(b.text) {
			return plain(b.text)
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
		if i := strings.LastIndex(title, separator); i > 0 && words(title[i:]) != "" && isGeneric(title[i:]) {
			return strings.TrimSpace(title[:i])
		}
	}
	return title
}

func isGeneric(title string) bool {
	const generic = " agent ai claude codex context continue current doc document for hand handoff handoffs handover here latest md next note notes " +
		"off project prompt readme session state status summary t the to utc whats work z " +
		"am pm cet cest est edt pst pdt jst kst blocking constraints read before anything else january february march april may june july august september october november december " +
		"jan feb mar apr jun jul aug sep sept oct nov dec new resume update updated end of " +
		"de da do sessão sesión passagem traspaso contexto reanudación passation reprise contexte übergabe projekt sitzung передача контекста сессии " +
		"documento 项目交接文档 交接 交接文档 交接文件 交接记录 交接紀錄 会话交接 引き継ぎ 引継ぎ 引き継ぎメモ 引き継ぎ書 セッション引き継ぎ 인수인계 핸드오프 세션 문서 "
	for word := range strings.FieldsSeq(words(title)) {
		if !unicode.IsDigit(rune(word[0])) && !strings.Contains(generic, " "+strings.TrimRight(word, "0123456789")+" ") {
			return false
		}
	}
	return true
}
