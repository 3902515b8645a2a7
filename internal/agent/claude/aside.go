package claude

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/outline"
	"handoff-tui/internal/text"
)

// addNotice adds a notice, unless it has no text. It opens to the whole, if that says more than its line.
func addNotice(t *agent.Transcript, notice agent.Entry, whole string) {
	notice.Kind, notice.Text = agent.Notice, text.Summary(notice.Text)
	if notice.Text == "" {
		return
	}
	added := t.Add(notice)
	if !strings.HasSuffix(notice.Text, strings.TrimSpace(whole)) {
		t.AddPart(added, "", whole)
	}
}

func addAside(t *agent.Transcript, at time.Time, said string) {
	addNotice(t, agent.Entry{At: at, Aside: true, Text: said}, said)
}

// addHidden takes a record in the user's name that the CLI itself does not show as a message.
func addHidden(t *agent.Transcript, at time.Time, record gjson.Result) {
	content := record.Get("message.content")
	if record.Get("isCompactSummary").Bool() {
		summary := t.Add(agent.Entry{At: at, Kind: agent.Notice, Aside: true, Text: "its summary of the work so far"})
		t.AddPart(summary, agent.Markdown, withoutTags(blockText(content)))
		return
	}
	addAsides(t, at, content)
}

// addAsides takes a message of which no part is a step of a turn.
func addAsides(t *agent.Transcript, at time.Time, content gjson.Result) {
	m := parseMessage(content, gjson.Result{})
	addAside(t, at, m.command())
	for _, note := range m.notes {
		line, whole := note.words()
		addNotice(t, agent.Entry{At: at, Aside: true, Text: line}, whole)
	}
	if !strings.HasPrefix(m.words, "Caveat: ") {
		addAside(t, at, m.words)
	}
}

// addSystemNote takes what the CLI says in its own name. Records without a subtype only report progress.
func addSystemNote(t *agent.Transcript, record gjson.Result) {
	if record.Get("subtype").Exists() {
		addAsides(t, record.Get("timestamp").Time(), record.Get("content"))
	}
}

// addAttached takes what a hook or an editor has told the model. The other attachments are the CLI's own briefings.
func addAttached(t *agent.Transcript, kind string, line []byte) {
	field := func(path string) string { return gjson.GetBytes(line, "attachment."+path).String() }
	var said string
	failed := false
	switch kind {
	case "hook_blocking_error":
		said, failed = field("blockingError.blockingError"), true
	case "hook_non_blocking_error", "hook_error_during_execution":
		said, failed = cmp.Or(field("stderr"), field("content")), true
	case "hook_success", "hook_additional_context", "hook_system_message", "hook_stopped_continuation":
		said = cmp.Or(field("content.0"), field("content"), field("message"))
	case "opened_file_in_ide":
		said = "open in the editor: " + field("filename")
	case "selected_lines_in_ide":
		said = "selected in the editor: " + field("filename") + "\n" + field("content")
	}
	said = outline.Text(withoutTags(said))
	if strings.TrimSpace(said) == "" {
		return
	}
	notice := agent.Entry{At: gjson.GetBytes(line, "timestamp").Time(), Aside: true, Failed: failed, Text: said}
	if hook := field("hookName"); hook != "" {
		notice.Text = hook + " hook: " + said
	}
	addNotice(t, notice, said)
}
