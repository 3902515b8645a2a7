package codex

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// The types of a thread's status.
const (
	active      = "active"
	idle        = "idle"
	systemError = "systemError"
	notLoaded   = "notLoaded"
)

// status is what the daemon says that a thread is doing.
type status struct {
	Type        string
	ActiveFlags []string
}

// UnmarshalJSON takes any shape, so that one thread with a new one does not hide the others.
func (s *status) UnmarshalJSON(data []byte) error {
	value := gjson.ParseBytes(data)
	*s = status{Type: value.Get("type").String()}
	for _, flag := range value.Get("activeFlags").Array() {
		s.ActiveFlags = append(s.ActiveFlags, flag.String())
	}
	return nil
}

func (s status) String() string {
	return strings.Join(append([]string{s.Type}, s.ActiveFlags...), ", ")
}

func (s status) known() bool {
	unknownFlag := func(flag string) bool { return flag != "waitingOnApproval" && flag != "waitingOnUserInput" }
	return slices.Contains([]string{active, idle, systemError, notLoaded}, s.Type) &&
		!slices.ContainsFunc(s.ActiveFlags, unknownFlag)
}

func (s status) waiting() bool { return s.Type == active && len(s.ActiveFlags) > 0 }

// resting reports whether the thread is loaded, and between two turns.
func (s status) resting() bool { return s.Type == idle || s.Type == systemError }

// thread is the daemon's description of a thread.
type thread struct {
	ID, Name, Preview, Cwd, Path string
	ParentThreadID               string
	Ephemeral                    bool
	Source                       json.RawMessage
	CreatedAt, UpdatedAt         int64
	Status                       status
}

// standsAlone reports whether it is a conversation of its own, and not a subagent or a passing fork.
func (t thread) standsAlone() bool {
	return validID(t.ID) && !t.Ephemeral && !t.isSubagent() && !gjson.GetBytes(t.Source, "subAgent").Exists()
}

func (t thread) isSubagent() bool { return t.ParentThreadID != "" }

func (c *conn) loadedThreads() ([]string, error) {
	var loaded struct{ Data []string }
	err := c.call("thread/loaded/list", object{}, &loaded)
	return loaded.Data, err
}

type threadResult struct{ Thread thread }

func (c *conn) readThread(id string) (thread, error) {
	var result threadResult
	err := c.call("thread/read", object{"threadId": id}, &result)
	return result.Thread, err
}

// resume loads a thread if need be, with settings that may be nil, and subscribes to it. The daemon then sends its
// pending requests again.
func (c *conn) resume(id string, config object) (thread, error) {
	var result threadResult
	err := c.call("thread/resume", object{"threadId": id, "excludeTurns": true, "config": config}, &result)
	return result.Thread, err
}

func textInput(said string) []object { return []object{{"type": "text", "text": said}} }

// startTurn gives the turn's id. In mid-turn the message joins the running turn.
func (c *conn) startTurn(id, said string) (string, error) {
	var result struct{ Turn struct{ ID string } }
	err := c.call("turn/start", object{"threadId": id, "input": textInput(said)}, &result)
	return result.Turn.ID, err
}

// hasCommands reports whether a loaded thread has commands that still run. A daemon that cannot say has none.
func (c *conn) hasCommands(id string) (bool, error) {
	var result struct{ Data []json.RawMessage }
	if err := c.call("thread/backgroundTerminals/list", object{"threadId": id}, &result); !isRefused(err) {
		return len(result.Data) > 0, err
	}
	return false, nil
}

// param is a text among a message's parameters.
func (m message) param(path string) string { return gjson.GetBytes(m.Params, path).String() }

// is reports whether it is a notification of one kind about a thread.
func (m message) is(method, id string) bool { return m.Method == method && m.param("threadId") == id }
