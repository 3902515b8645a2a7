package claude

import (
	"cmp"
	"html"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/outline"
)

const (
	interrupted = "[Request interrupted by user"
	peerBanner  = "Another Claude session sent a message:\n"
	// notificationBanner opens a paragraph that tells the model that no person has sent the message.
	notificationBanner = "[SYSTEM NOTIFICATION - NOT USER INPUT]"
	// interruptedCall ends a turn in which the user has refused a call without a reason.
	interruptedCall = interrupted + " for tool use"
)

// asideTags enclose what the CLI writes in the user's name without asking the model. No end of a turn follows, so they
// must not open one.
var asideTags = []string{
	"command-name", "command-message", "command-args", "command-contents", "skill-format", "local-command-stdout",
	"local-command-stderr", "local-command-caveat", "bash-input", "bash-stdout", "bash-stderr", "bash-exit-code",
	"ide_opened_file", "ide_selection", "ide_diagnostics", "new-diagnostics", "system-reminder", "user-memory-input",
}

// inputTags enclose what the CLI sends to the model in the user's name.
var inputTags = []string{"task-notification", "teammate-message", "cross-session-message", "agent-message"}

func isAsideTag(name string) bool {
	return slices.Contains(asideTags, name) || strings.HasSuffix(name, "-hook")
}

func isInputTag(name string) bool { return slices.Contains(inputTags, name) }

// unwrapInputs replaces each reminder that is wrapped around a notification or a message with what it holds.
func unwrapInputs(notes []element) []element {
	var unwrapped []element
	for _, note := range notes {
		inputs := []element{note}
		if note.name == "system-reminder" {
			if inside, _ := splitElements(note.inside, isInputTag); len(inside) > 0 {
				inputs = inside
			}
		}
		unwrapped = append(unwrapped, inputs...)
	}
	return unwrapped
}

// message is a record in the user's name, with what a person wrote told apart from what the CLI did.
type message struct {
	words    string
	notes    []element
	fromUser bool
}

// parseMessage takes a message's content, and the record or attachment that says who sent it.
func parseMessage(content, envelope gjson.Result) message {
	said, fromPeer := strings.CutPrefix(strings.TrimSpace(blockText(content)), peerBanner)
	sender := envelope.Get("origin.kind").Str
	notifies := strings.HasPrefix(said, notificationBanner)
	automatic := fromPeer || notifies || envelope.Get("promptSource").Str == "system"
	m := message{fromUser: sender == "human" || (sender == "" && !automatic)}
	isPaste := func(name string) bool { return name == "pasted_content" }
	said = replaceElements(said, isPaste, func(e element) string { return strings.Trim(e.inside, "\n") })
	m.notes, said = splitElements(said, func(name string) bool { return isAsideTag(name) || isInputTag(name) })
	m.notes = unwrapInputs(m.notes)
	if notifies && len(m.notes) > 0 {
		said = ""
	}
	// A tag that we do not know is the CLI's, unless a person may have typed it.
	unknown, rest := splitElements(said, isCompound)
	onlyTags := sender == "" && strings.TrimSpace(rest) == ""
	if onlyTags || !m.fromUser {
		m.notes, said = append(m.notes, unknown...), rest
	}
	m.words = strings.TrimSpace(said)
	if len(m.notes) > 0 && m.notes[0].name == "command-message" { // a skill, which the model is asked to follow
		m.words, m.notes = m.command(), nil
	}
	return m
}

// isInput reports whether the model is asked to answer it.
func (m message) isInput() bool {
	return m.words != "" || slices.ContainsFunc(m.notes, func(e element) bool { return !isAsideTag(e.name) })
}

// command is a slash command as it was typed, or "".
func (m message) command() string {
	var name, arguments string
	for _, note := range m.notes {
		switch note.name {
		case "command-name":
			name = note.inside
		case "command-args":
			arguments = note.inside
		}
	}
	return strings.TrimSpace(name + " " + arguments)
}

func (m message) addTo(t *agent.Transcript, at time.Time) {
	addAside(t, at, m.command())
	for _, note := range m.notes {
		line, whole := note.words()
		failed := note.name == "task-notification" && tagged(note.inside, "status") == "failed"
		addNotice(t, agent.Entry{At: at, Text: line, Aside: isAsideTag(note.name), Failed: failed}, whole)
	}
	switch {
	case m.words == "":
	case strings.HasPrefix(m.words, interrupted):
		t.Add(agent.Entry{At: at, Kind: agent.Notice, Text: "interrupted"})
	case m.fromUser:
		t.Add(agent.Entry{At: at, Kind: agent.Prompt, Text: agent.Prose(m.words)})
	default:
		addNotice(t, agent.Entry{At: at, Text: m.words}, m.words)
	}
}

// words gives a note as a notice's line, and as the text that the notice opens to. It has no line if it says nothing
// to a reader.
func (e element) words() (line, whole string) {
	inside := strings.TrimSpace(e.inside)
	switch e.name {
	case "command-name", "command-message", "command-args", "command-contents", "skill-format", "local-command-caveat",
		"bash-exit-code":
		return "", ""
	case "bash-input":
		return "! " + inside, inside
	case "bash-stdout", "bash-stderr":
		inside = html.UnescapeString(inside)
	case "local-command-stdout", "local-command-stderr":
		inside = strings.TrimPrefix(inside, "(no content)")
	case "task-notification":
		report := cmp.Or(tagged(inside, "result"), tagged(inside, "event"))
		return cmp.Or(tagged(inside, "summary"), "a background task finished"), report
	case "ide_opened_file":
		opened, _, _ := strings.Cut(strings.TrimPrefix(inside, "The user opened the file "), " in the IDE.")
		return "open in the editor: " + opened, ""
	case "ide_selection":
		return "selected in the editor: " + strings.TrimPrefix(firstLine(inside), "The user selected "), inside
	default:
		inside = outline.Text(withoutTags(inside))
	}
	if sender := cmp.Or(e.attribute("from-name"), e.attribute("teammate_id"), e.attribute("from")); sender != "" {
		return "from " + sender + ": " + inside, inside
	}
	return inside, inside
}
