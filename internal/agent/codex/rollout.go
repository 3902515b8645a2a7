package codex

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
)

// turnReach is how far back a rollout is read for the user's last message.
const turnReach = 1 << 20

// find gives the path of a thread's rollout, or "".
func (h Home) find(id string) string {
	if !validID(id) {
		return ""
	}
	for _, folder := range []string{"sessions/*/*/*", "archived_sessions"} {
		if found, _ := fs.Glob(os.DirFS(string(h)), folder+"/rollout-*-"+id+".jsonl"); len(found) > 0 {
			return h.Path(found[len(found)-1])
		}
	}
	return ""
}

// describe reads the first line of a thread's rollout. Listed says whether the daemon would list the thread.
func (h Home) describe(id string) (found note, listed bool) {
	path := h.find(id)
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return note{}, false
	}
	defer file.Close()
	line, _ := bufio.NewReader(io.LimitReader(file, agent.MaxRecord)).ReadBytes('\n')
	meta := gjson.GetBytes(line, "payload")
	found = note{Dir: strings.Clone(meta.Get("cwd").Str), Rollout: path, Created: meta.Get("timestamp").Time()}
	source := meta.Get("source")
	return found, source.Str != "exec" && !source.Get("subagent").Exists() &&
		filepath.Dir(path) != h.Path("archived_sessions")
}

// names reads the name of every thread that has one.
func (h Home) names() map[string]string {
	index, _ := os.ReadFile(h.Path("session_index.jsonl"))
	names := map[string]string{}
	for line := range bytes.Lines(index) {
		names[gjson.GetBytes(line, "id").Str] = gjson.GetBytes(line, "thread_name").Str
	}
	return names
}

// hasWriter reports whether some process holds a thread's lock: the daemon, or a `codex exec` that it cannot see.
func (h Home) hasWriter(id string) bool {
	file, err := os.OpenFile(h.lockFile(id), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer file.Close()
	return errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

// ending is how a turn has ended.
type ending string

const (
	noTurn      ending = ""
	unfinished  ending = "unfinished"
	completed   ending = "completed"
	interrupted ending = "interrupted"
	failed      ending = "failed"
	limited     ending = "at a usage limit"
	unheardOf   ending = "ended in an unknown way"
)

// lastTurn is what a rollout says of its latest turn.
type lastTurn struct {
	id     string
	ending ending
	words  string // its last message, or its error

	// What the model has asked, without waiting for the answer, since the user's last message.
	questions []agent.Question
	askedIn   string // the id of that item
}

// readLastTurn reads back as far as the user's last message. A rollout that is not there has no turn.
func readLastTurn(path string) (lastTurn, error) {
	var turn lastTurn
	var window *agent.Transcript
	_, err := agent.ReadTail(path, func(t *agent.Transcript, line []byte) {
		if t != window { // a longer part of the file is being read
			window, turn = t, lastTurn{}
		}
		if kindOf(line) == "event_msg" && turn.add(gjson.GetBytes(line, "payload")) {
			t.Add(agent.Entry{Kind: agent.Prompt})
		}
	}, 1, turnReach)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return turn, err
}

// add takes an event, and reports whether it is a message from the user.
func (t *lastTurn) add(event gjson.Result) (fromUser bool) {
	switch kind := event.Get("type").Str; kind {
	case "task_started":
		t.ending, t.words = unfinished, ""
	case "task_complete", "turn_aborted":
		t.ending, t.words = endingOf(event)
	case "item_completed":
		item := event.Get("item")
		if fromUser = item.Get("type").Str == "UserMessage"; fromUser {
			t.questions, t.askedIn = nil, ""
		} else if asked := item.Get("questions").Array(); len(asked) > 0 {
			t.questions, t.askedIn = append(t.questions, questionsOf(asked)...), strings.Clone(item.Get("id").Str)
		}
		if t.ending != noTurn { // a command may end after its turn has
			return fromUser
		}
		t.ending = unfinished
	default:
		return false
	}
	t.id = strings.Clone(event.Get("turn_id").Str)
	return fromUser
}

// endingOf reads the event that ends a turn.
func endingOf(event gjson.Result) (ending, string) {
	failure := event.Get("error")
	said := failure.Get("message").Str // the API's whole answer, if Codex has no words for it
	if gjson.Valid(said) {
		said = cmp.Or(gjson.Get(said, "error.message").Str, said)
	}
	cause := secret.Mask(text.Summary(said))
	switch reason := event.Get("reason").String(); {
	case reason == "interrupted", reason == "replaced":
		return interrupted, ""
	case event.Get("type").Str == "turn_aborted":
		return unheardOf, text.Summary(reason)
	case failure.Get("codex_error_info").Str == "usage_limit_exceeded":
		return limited, cause
	case failure.Type != gjson.Null:
		return failed, cause
	}
	return completed, agent.Prose(event.Get("last_agent_message").Str)
}

// kindOf is the type of a rollout's line, which stands before its payload.
func kindOf(line []byte) string { return gjson.GetBytes(line, "type").Str }
