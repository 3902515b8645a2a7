package script

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"handoff-tui/internal/proc"
)

// Interrupted opens the user message that the CLI adds when a turn is cut short.
const Interrupted = "[Request interrupted by user"

// Conversation is what a model is shown.
type Conversation struct {
	Messages []Message
	Name     string // of the session, where it is known
	Dir      string // the working directory
	Home     string
	ReadOnly bool // the Write tool is not on offer
}

// Message is one reply of the model or one text from the user. Tool results are left out.
type Message struct {
	Assistant bool
	Text      string
}

// Reply is one answer of the model. Without a Call it ends the turn.
type Reply struct {
	Text   string
	Call   *Call
	Delay  time.Duration // before the first byte
	Gate   string        // a file that must exist before the first byte
	Pace   time.Duration // between the lines of Text
	Hang   bool          // the stream never ends
	Status int           // an HTTP error in place of an answer
}

// Call is a use of a tool.
type Call struct {
	Name  string
	Input Input
}

// Input holds the parameters of every tool that a scenario uses, under the API's names.
type Input struct {
	Command      string     `json:"command,omitempty"`
	Description  string     `json:"description,omitempty"`
	Background   bool       `json:"run_in_background,omitempty"`
	FilePath     string     `json:"file_path,omitempty"`
	Content      string     `json:"content,omitempty"`
	OldString    string     `json:"old_string,omitempty"`
	NewString    string     `json:"new_string,omitempty"`
	Name         string     `json:"name,omitempty"`
	Prompt       string     `json:"prompt,omitempty"`
	SubagentType string     `json:"subagent_type,omitempty"`
	Questions    []Question `json:"questions,omitempty"`
}

// Question is a multiple-choice question to the user.
type Question struct {
	Question    string   `json:"question"`
	Header      string   `json:"header"`
	MultiSelect bool     `json:"multiSelect"`
	Options     []Option `json:"options"`
}

// Option is one answer to a Question.
type Option struct {
	Label       string `json:"label"`
	Description string `json:"description"`
}

// Bash is a call that runs a command.
func Bash(command, description string) *Call {
	return &Call{"Bash", Input{Command: command, Description: description}}
}

// Read is a call that reads a file.
func Read(path string) *Call { return &Call{"Read", Input{FilePath: path}} }

// Write is a call that writes a whole file.
func Write(path, content string) *Call {
	return &Call{"Write", Input{FilePath: path, Content: content}}
}

// Edit is a call that replaces text in a file.
func Edit(path, from, to string) *Call {
	return &Call{"Edit", Input{FilePath: path, OldString: from, NewString: to}}
}

// Ask is a call that puts a question to the user.
func Ask(header, question string, options ...Option) *Call {
	return &Call{"AskUserQuestion", Input{Questions: []Question{{Question: question, Header: header, Options: options}}}}
}

// File is the path of a gate, a shell script or a saved script.
func File(home, name string) string { return filepath.Join(home, "mock", name) }

// Save sets the replies of sessions that have this name and no marker.
func Save(home, name string, replies []Reply) error {
	data, err := json.Marshal(replies)
	if err != nil {
		return err
	}
	return os.WriteFile(File(home, name+".json"), data, 0o600)
}

// Next is the model's answer to the conversation as it stands.
func Next(c Conversation) Reply {
	var (
		chosen marker
		prompt string
		step   int
		cut    bool
	)
	for _, m := range c.Messages {
		if m.Assistant {
			step++
			continue
		}
		prompt = cmp.Or(prompt, m.Text)
		cut = cut || strings.HasPrefix(m.Text, Interrupted)
		if found, ok := findMarker(m.Text); ok {
			chosen, step, cut = found, 0, false
		}
	}
	var replies []Reply
	if chosen.file != "" {
		replies = append(replies, Reply{Call: Read(chosen.file)})
	}
	if chosen.name != "" {
		replies = append(replies, c.scenario(chosen.name, chosen.arg, step)...)
	} else if json.Unmarshal([]byte(contents(File(c.Home, c.Name+".json"))), &replies) != nil {
		replies = c.job(prompt)
	}
	if step < len(replies) && !cut {
		return replies[step]
	}
	return Reply{Text: cmp.Or(contents(File(c.Home, chosen.arg+".next")), "Noted."+finished)}
}

// Await sits out the reply's delay and gate, and reports whether the context outlasted them.
func (r Reply) Await(ctx context.Context) bool {
	if !proc.Sleep(ctx, r.Delay) {
		return false
	}
	for r.Gate != "" && !exists(r.Gate) {
		if !proc.Sleep(ctx, 5*time.Millisecond) {
			return false
		}
	}
	return true
}

// Failure is the API's error type and message for an HTTP status.
func Failure(status int) (kind, message string) {
	kind = cmp.Or(map[int]string{
		400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error",
	}[status], "api_error")
	return kind, "scripted " + kind
}

// Usage is the token count of one reply, under the API's names.
type Usage struct {
	Input         int `json:"input_tokens"`
	CacheCreation int `json:"cache_creation_input_tokens"`
	CacheRead     int `json:"cache_read_input_tokens"`
	Output        int `json:"output_tokens"`
}

// Usage is what the next reply costs. It grows with the conversation.
func (c Conversation) Usage() Usage {
	usage := Usage{Input: 100, CacheCreation: 2000, CacheRead: 20000, Output: 50}
	for i, m := range c.Messages {
		switch {
		case m.Assistant && i < 20:
			usage.CacheRead += 4000
		case m.Assistant:
			usage.CacheRead += 10 // keeps a script of thousands of steps within a context window
		}
	}
	return usage
}

func exists(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// contents is the text of a file that may be absent.
func contents(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}
