package fakecodex

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/gobwas/ws"
	"github.com/gobwas/ws/wsutil"
	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
	"github.com/tidwall/gjson"

	"handoff-tui/internal/proc"
)

type object = map[string]any

// server is the daemon. One lock guards all of it, and a turn lets go of that only while it waits.
type server struct {
	mu       sync.Mutex
	home     Home
	threads  map[string]*thread
	clients  map[net.Conn]bool
	requests int
}

func serve(home Home) error {
	const folders = "app-server-daemon app-server-control thread-writer-locks archived_sessions fake"
	for dir := range strings.FieldsSeq(folders) {
		if err := os.MkdirAll(home.Path(dir), 0o700); err != nil {
			return err
		}
	}
	only := flock.New(home.Path("app-server-daemon", "daemon.lock"))
	if locked, err := only.TryLock(); !locked {
		return err
	}
	defer func() { _ = only.Unlock() }()
	socket := filepath.Join(os.TempDir(), "codex.sock")
	_, _ = os.Remove(socket), os.Remove(home.socketLink())
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	s := &server{home: home, threads: map[string]*thread{}, clients: map[net.Conn]bool{}}
	go s.leaveGracefully()
	s.restore()
	if err := errors.Join(os.Symlink(socket, home.socketLink()), home.writePID()); err != nil {
		return err
	}
	for {
		client, err := listener.Accept()
		if err != nil {
			return err
		}
		go s.attend(client)
	}
}

func (h Home) writePID() error {
	self, _ := proc.Inspect(os.Getpid())
	file := object{"pid": os.Getpid(), "processStartTime": self.Start}
	if ticks, err := strconv.Atoi(self.Start); err == nil {
		file["processIdentity"] = object{"startTicks": ticks}
	}
	return renameio.WriteFile(h.pidFile(), encode(file), 0o600)
}

func encode(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

// leaveGracefully lists the turns that the next daemon is to continue.
func (s *server) leaveGracefully() {
	asked := make(chan os.Signal, 1)
	signal.Notify(asked, syscall.SIGTERM)
	<-asked
	s.mu.Lock()
	var busy []string
	for id, t := range s.threads {
		if t.status == "active" {
			busy = append(busy, id)
		}
	}
	_ = os.WriteFile(s.home.recoveryFile(), encode(busy), 0o600)
	os.Exit(0)
}

func (s *server) restore() {
	s.mu.Lock()
	defer s.mu.Unlock()
	saved, _ := filepath.Glob(s.home.Path("fake", "*.json"))
	for _, path := range saved {
		t := &thread{server: s, status: "notLoaded"}
		if json.Unmarshal([]byte(read(path)), t) == nil {
			s.threads[t.ID] = t
		}
	}
	for _, id := range gjson.Parse(read(s.home.recoveryFile())).Array() {
		if t := s.threads[id.Str]; t.load() == nil {
			t.event("turn_aborted", object{"reason": "interrupted"})
			t.begin()
			const said = `<codex_internal_context source="daemon_recovery">`
			t.log("response_item", object{"type": "message", "content": []object{{"text": said}}})
		}
	}
	_ = os.Remove(s.home.recoveryFile())
}

func send(client net.Conn, message object) { _ = wsutil.WriteServerText(client, encode(message)) }

func (s *server) announce(method string, params object) {
	for client := range s.clients {
		send(client, object{"method": method, "params": params})
	}
}

func (s *server) attend(client net.Conn) {
	defer func() { _ = client.Close() }()
	_, err := ws.Upgrade(client)
	for err == nil {
		var data []byte
		data, err = wsutil.ReadClientText(client)
		s.mu.Lock()
		if err == nil {
			s.handle(client, gjson.ParseBytes(data))
		} else {
			delete(s.clients, client)
		}
		s.mu.Unlock()
	}
}

func (s *server) handle(client net.Conn, m gjson.Result) {
	id, method := m.Get("id"), m.Get("method").Str
	switch {
	case method == "":
		for _, t := range s.threads {
			if t.pending != nil && t.pending["id"] == int(id.Int()) {
				t.resolve(m.Get("result"))
			}
		}
	case id.Exists():
		result, err := s.call(client, method, m.Get("params"))
		if err != nil {
			send(client, object{"id": id.Int(), "error": object{"code": -32600, "message": err.Error()}})
			return
		}
		send(client, object{"id": id.Int(), "result": result})
		if t := s.threads[m.Get("params.threadId").Str]; method == "thread/resume" && t.pending != nil {
			send(client, t.pending)
		}
	}
}

func (s *server) call(client net.Conn, method string, params gjson.Result) (object, error) {
	switch method {
	case "initialize":
		s.clients[client] = true
		return object{}, nil
	case "thread/start":
		return s.newThread(client, params, nil)
	case "thread/list", "thread/loaded/list":
		return s.list(method == "thread/loaded/list"), nil
	}
	t := s.threads[params.Get("threadId").Str]
	if t == nil {
		return nil, errors.New("no rollout found for thread id " + params.Get("threadId").Str)
	}
	switch method {
	case "thread/read":
		return object{"thread": t.describe(false)}, nil
	case "thread/turns/list":
		return object{"data": []object{{"id": t.Turn}}}, nil
	case "thread/fork":
		return s.newThread(client, params, t)
	case "thread/archive":
		return object{}, t.archive()
	case "thread/resume":
		if err := t.load(); err != nil {
			return nil, err
		}
		t.subscribers[client] = true
		return object{"thread": t.describe(!params.Get("excludeTurns").Bool())}, nil
	}
	if t.status == "notLoaded" {
		return nil, fmt.Errorf("thread not found: %s", t.ID)
	}
	return t.call(client, method, params)
}

func (s *server) list(loaded bool) object {
	ids, threads := []string{}, []object{}
	for id, t := range s.threads {
		if t.status != "notLoaded" {
			ids = append(ids, id)
		}
		if t.Preview != "" && !t.ephemeral {
			threads = append(threads, t.describe(false))
		}
	}
	if loaded {
		return object{"data": ids}
	}
	return object{"data": threads}
}
