package standin

import (
	"fmt"
	"strings"

	"handoff-tui/internal/standin/script"
)

const (
	slashCaveat = "<local-command-caveat>The user ran the command below in the CLI. It is no request." +
		"</local-command-caveat>"
	summaryOpening = "This session is being continued from a previous conversation that ran out of context.\n\n"
)

// isSlashCommand reports whether typed text is one of the commands that the stand-in runs without the model.
func isSlashCommand(typed string) bool {
	name, _, _ := strings.Cut(typed, " ")
	return name == "/effort" || name == "/compact"
}

// runSlashCommand writes a command's records, which look like the user's messages and open no turn.
func (w *worker) runSlashCommand(typed string) {
	name, args, _ := strings.Cut(typed, " ")
	stdout := "Set effort level to " + args
	if name == "/compact" {
		w.compact(w.main, "manual")
		stdout = "Compacted (ctrl+o to see full summary)"
	}
	const format = "<command-name>%s</command-name>\n<command-message>%s</command-message>\n" +
		"<command-args>%s</command-args>"
	w.main.add(record{Type: "user", Meta: true, Message: userText(slashCaveat)})
	w.main.add(record{Type: "user", Message: userText(fmt.Sprintf(format, name, name[1:], args))})
	w.main.add(record{Type: "user", Message: userText("<local-command-stdout>" + stdout + "</local-command-stdout>")})
}

// compact replaces a conversation with its summary.
func (w *worker) compact(t *thread, trigger string) {
	summary := summaryOpening + script.Summary(w.conversation(t))
	const bytesPerToken = 4
	sizes := &compaction{Trigger: trigger, PreTokens: t.contextSize, PostTokens: len(summary) / bytesPerToken}
	t.add(record{Type: "system", Subtype: compactBoundary, Content: "Conversation compacted", Compaction: sizes})
	t.add(record{Type: "user", CompactSummary: true, Message: userText(summary)})
	t.announceModel()
}
