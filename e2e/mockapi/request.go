package mockapi

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"handoff-tui/internal/standin/script"
)

type request struct {
	Model    string
	Stream   bool
	System   content
	Tools    []tool
	Messages []struct {
		Role    string
		Content content
	}
}

type tool struct{ Name string }

// content is a list of blocks. The API also takes a bare string for one block of text.
type content []struct {
	Text    string
	Content content // of a tool result
}

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Text: text}}
		return nil
	}
	type blocks content
	return json.Unmarshal(data, (*blocks)(c))
}

func (c content) text() string {
	var all strings.Builder
	for _, b := range c {
		all.WriteString(b.Text + "\n" + b.Content.text())
	}
	return all.String()
}

// The CLI tells the model where it is at the start, and again when it enters a worktree.
var workingDir = regexp.MustCompile(`(?m)orking directory: (/.*?)(?: \(was .*)?$|worktree at “(/.*?)”`)

// In plan mode the CLI names the file for the plan.
var planFile = regexp.MustCompile(`/\S+/plans/[\w-]+\.md`)

// asksForSummary reports whether this is the request with which the CLI compacts a conversation.
func (r request) asksForSummary() bool {
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == "user" {
			return strings.Contains(m.Content.text(), "a <summary> block")
		}
	}
	return false
}

// isFork reports whether a request without tools asks a copy of a conversation for its handoff.
func (r request) isFork() bool {
	replied := false
	for _, m := range r.Messages {
		replied = replied || m.Role == "assistant"
		if replied && script.AsksForHandoff(m.Content.text()) {
			return true
		}
	}
	return false
}

// filler is the reply that the CLI makes up for a turn that was cut short, when it resumes the session.
const filler = "No response requested."

func (r request) conversation(home string) script.Conversation {
	c := script.Conversation{Home: home, ReadOnly: !slices.Contains(r.Tools, tool{"Write"})}
	locate := func(text string) {
		c.PlanFile = cmp.Or(planFile.FindString(text), c.PlanFile)
		for _, match := range workingDir.FindAllStringSubmatch(text, -1) {
			c.Dir = match[1] + match[2]
		}
	}
	locate(r.System.text())
	for _, m := range r.Messages {
		text := m.Content.text()
		locate(text)
		if m.Role == "assistant" && strings.TrimSpace(text) != filler {
			c.Messages = append(c.Messages, script.Message{Assistant: true})
		}
		if m.Role != "assistant" && script.AsksForHandoff(text) { // in mid-turn it comes wrapped in a reminder
			c.Messages = append(c.Messages, script.Message{Text: text})
		}
		for _, b := range m.Content {
			if m.Role == "user" && b.Text != "" && !strings.HasPrefix(b.Text, "<system-reminder>") {
				c.Messages = append(c.Messages, script.Message{Text: b.Text})
			}
		}
	}
	return c
}
