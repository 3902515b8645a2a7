package fakecodex

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
	"github.com/tidwall/gjson"

	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
	"handoff-tui/internal/standin/script"
)

// thread is a conversation. Its exported fields outlive the daemon.
type thread struct {
	ID, Name, Cwd, Path, Preview string
	Parent                       string // of a subagent
	Model, Sandbox, Approvals    string
	Created                      int64
	Turn, Call                   string // the id of the latest turn, and its latest script
	Conversation                 []script.Message

	server      *server
	ephemeral   bool
	mayQuery    bool // the MCP tool has been approved for good
	status      string
	flags       []string
	lock        *flock.Flock
	subscribers map[net.Conn]bool

	queue     []string // messages that the model has yet to get
	interrupt context.CancelFunc
	pending   object   // the request that it waits on
	changes   []object // of the edit that it waits on
	answer    chan gjson.Result
	commands  map[int]bool // the process groups that run
}

func newID() string {
	return fmt.Sprintf("%08x-%04x-7000-8000-%012x", time.Now().UnixMilli()>>16, rand.N(1<<16), rand.N[int64](1<<48))
}

// newThread starts one, or forks one.
func (s *server) newThread(client net.Conn, params gjson.Result, from *thread) (object, error) {
	t := &thread{
		server: s, status: "notLoaded", ID: newID(), Cwd: params.Get("cwd").Str, Created: time.Now().Unix(),
		Model:     cmp.Or(params.Get("model").Str, "gpt-6.3-astra"),
		Sandbox:   cmp.Or(params.Get("sandbox").Str, "workspace-write"),
		Approvals: cmp.Or(params.Get("approvalPolicy").Str, "on-request"),
		Parent:    params.Get("parent").Str,
		ephemeral: params.Get("ephemeral").Bool(),
	}
	if from != nil {
		t.Cwd, t.Conversation = from.Cwd, slices.Clone(from.Conversation)
	}
	t.Path = s.home.Path("sessions", time.Now().Format("2006/01/02/rollout-2006-01-02T15-04-05-")+t.ID+".jsonl")
	if params.Get("sandbox").Str == "workspace-write" && !params.Get("config.projects").Exists() {
		s.home.trustSilently(t.Cwd)
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(t.Path), 0o700), t.load()); err != nil {
		return nil, err
	}
	s.threads[t.ID], t.subscribers[client] = t, true
	t.log("session_meta", object{"id": t.ID, "cwd": t.Cwd, "source": "vscode", "timestamp": time.Now()})
	return object{"thread": t.describe(false)}, nil
}

// trustSilently is what the real daemon does when it is asked to write in a repository that has no entry.
func (h Home) trustSilently(dir string) {
	checkout, _ := git.Locate(dir)
	if entry := TrustEntry(cmp.Or(checkout.Main(), dir)); !strings.Contains(read(h.Path("config.toml")), entry) {
		appendTo(h.Path("config.toml"), entry)
	}
}

// TrustEntry is the part of config.toml that makes a folder trusted.
func TrustEntry(dir string) string {
	return fmt.Sprintf("[projects.%q]\ntrust_level = \"trusted\"\n", dir)
}

func appendTo(path, text string) {
	if file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		_, _ = file.WriteString(text)
		file.Close()
	}
}

func (t *thread) load() error {
	if t.status != "notLoaded" {
		return nil
	}
	t.lock = flock.New(t.server.home.Path("thread-writer-locks", t.ID+".lock"))
	if locked, _ := t.lock.TryLock(); !locked {
		return errors.New("the thread already has an active writer")
	}
	t.subscribers, t.commands = map[net.Conn]bool{}, map[int]bool{}
	t.setStatus("idle")
	return nil
}

func (t *thread) describe(withTurns bool) object {
	description := object{
		"id": t.ID, "name": t.Name, "cwd": t.Cwd, "path": t.Path, "preview": t.Preview, "ephemeral": t.ephemeral,
		"source": "vscode", "createdAt": t.Created, "updatedAt": filestamp.Of(t.Path).Time().Unix(),
		"status": object{"type": t.status, "activeFlags": t.flags}, "parentThreadId": t.Parent,
	}
	if withTurns {
		description["turns"] = []object{{"items": []object{{"id": "call-" + t.Turn, "changes": t.changes}}}}
	}
	return description
}

func (t *thread) setStatus(status string, flags ...string) {
	t.status, t.flags = status, flags
	t.server.announce("thread/status/changed", object{"threadId": t.ID, "status": t.describe(false)["status"]})
}

// tell sends a notification to the subscribers.
func (t *thread) tell(method string, params object) {
	params["threadId"] = t.ID
	for client := range t.subscribers {
		send(client, object{"method": method, "params": params})
	}
}

// log adds a line to the rollout, and saves the thread.
func (t *thread) log(kind string, payload object) {
	if t.ephemeral || t.server.threads[t.ID] == nil {
		return
	}
	_ = renameio.WriteFile(t.server.home.Path("fake", t.ID+".json"), encode(t), 0o600)
	appendTo(
		t.Path,
		fmt.Sprintf(`{"timestamp":%s,"type":%q,"payload":%s}`+"\n", encode(time.Now()), kind, encode(payload)),
	)
}

func (t *thread) event(kind string, payload object) {
	payload["type"], payload["turn_id"] = kind, t.Turn
	t.log("event_msg", payload)
}

// call serves what only a loaded thread can.
func (t *thread) call(client net.Conn, method string, params gjson.Result) (object, error) {
	switch method {
	case "thread/name/set":
		t.Name = params.Get("name").Str
		appendTo(t.server.home.Path("session_index.jsonl"), string(encode(object{"id": t.ID, "thread_name": t.Name}))+"\n")
		t.server.announce("thread/name/updated", object{"threadId": t.ID, "threadName": t.Name})
	case "thread/unsubscribe":
		delete(t.subscribers, client)
	case "turn/start", "turn/steer":
		if t.Parent != "" {
			return nil, errors.New("direct app-server input is not allowed for multi-agent v2 sub-agents")
		}
		t.queue = append(t.queue, params.Get("input.0.text").Str)
		t.Preview = cmp.Or(t.Preview, t.queue[0])
		if t.status != "active" {
			t.begin()
		}
		return object{"turn": object{"id": t.Turn}}, nil
	case "turn/interrupt":
		if t.interrupt == nil || params.Get("turnId").Str != t.Turn {
			return nil, errors.New("no such turn is active")
		}
		t.interrupt()
	case "thread/backgroundTerminals/list":
		return object{"data": make([]object, len(t.commands))}, nil
	case "thread/backgroundTerminals/clean":
		t.endCommands()
	default:
		return nil, errors.New("unknown method " + method)
	}
	return object{}, nil
}

func (t *thread) endCommands() {
	for group := range t.commands {
		_ = syscall.Kill(-group, syscall.SIGKILL)
	}
}

func (t *thread) archive() error {
	home := t.server.home
	t.endCommands()
	delete(t.server.threads, t.ID)
	t.server.announce("thread/archived", object{"threadId": t.ID})
	return errors.Join(
		os.Rename(t.Path, home.Path("archived_sessions", filepath.Base(t.Path))), os.Remove(home.Path("fake", t.ID+".json")),
	)
}
