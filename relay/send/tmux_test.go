package send

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/agent/backends"
	"handoff-tui/internal/config"
	"handoff-tui/internal/proc"
)

const (
	rule       = "────────────────────\n"
	idle       = "● Done.\n" + rule + "❯ \n" + rule + "  manual mode on\n"
	permission = rule + " Bash command\n Do you want to proceed?\n ❯ 1. Yes\n   2. No\n\n Esc to cancel\n"
)

var agents = backends.For(config.Config{})

// server is a real tmux on a private socket, whose pane %0 runs a shell.
type server struct {
	*testing.T
	tmux
	dir   string
	panes int
}

func newServer(t *testing.T) *server {
	t.Parallel()
	dir, err := os.MkdirTemp("/tmp", "send-") // a socket's path must be short
	if err != nil {
		t.Fatal(err)
	}
	s := &server{
		T:   t,
		dir: dir,
		tmux: tmux{
			env: proc.Env{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TMUX_TMPDIR=" + dir, "SHELL=/bin/sh", "LANG=C.UTF-8"},
		},
	}
	t.Cleanup(func() {
		_, _ = s.run(context.Background(), "kill-server")
		_ = os.RemoveAll(dir)
	})
	if s.env.Find("tmux") == "" {
		t.Skip("tmux is not installed")
	}
	refuses(t, s.request("auto"), "no tmux server")
	s.do("-f", os.DevNull, "new-session", "-d", "-s", "work", "-x", "60", "-c", dir, "/bin/sh")
	return s
}

// workers takes the program of every pane for an agent.
func (s *server) workers(prompting bool) (workers []agent.Worker) {
	for pid := range strings.FieldsSeq(s.do("list-panes", "-a", "-F", "#{pane_pid}")) {
		n, _ := strconv.Atoi(pid)
		workers = append(workers, agent.Worker{PID: n, Agent: "claude", Prompting: prompting, Interactive: true})
	}
	return workers
}

func TestAnAgentThatRunsUnderItsVersionNumberIsFound(t *testing.T) {
	s := newServer(t)
	versioned := filepath.Join(s.dir, "2.1.358")
	if err := os.Symlink(s.env.Find("cat"), versioned); err != nil {
		t.Fatal(err)
	}
	s.do("new-window", "-d", "exec "+versioned)
	found := func(workers WorkersFunc, filter string) int {
		panes, _ := Panes(t.Context(), s.env, workers, filter, "")
		return len(panes)
	}
	if !proc.Until(t.Context(), time.Minute, func() bool { return found(nil, "2.1.358") == 1 }) {
		t.Fatal("the program did not start")
	}
	known := found(func() []agent.Worker { return s.workers(false)[1:] }, "")
	if unknown := found(nil, ""); known != 1 || unknown != 0 {
		t.Errorf("%d panes are found with the registry and %d without, want 1 and 0", known, unknown)
	}
}

func TestAnAgentWithoutTheKeyboardDoesNotMakeAShellAReceiver(t *testing.T) {
	s := newServer(t)
	s.do("send-keys", "-t", "%0", `sh -c 'echo $$ >pid; exec cat'`, "Enter")
	worker := agent.Worker{Agent: "claude", Interactive: true}
	receivers := func(want int) bool {
		return proc.Until(t.Context(), time.Minute, func() bool {
			pid, _ := os.ReadFile(filepath.Join(s.dir, "pid"))
			worker.PID, _ = strconv.Atoi(strings.TrimSpace(string(pid)))
			panes, _ := Panes(t.Context(), s.env, func() []agent.Worker { return []agent.Worker{worker} }, "", "")
			return len(panes) == want
		})
	}
	if !receivers(1) {
		t.Fatal("the pane in which the agent runs was not found")
	}
	s.do("send-keys", "-t", "%0", "C-z")
	if !receivers(0) {
		t.Error("the pane is still a receiver once its shell has the keyboard")
	}
}

func (s *server) do(args ...string) string {
	s.Helper()
	out, err := s.run(s.Context(), args...)
	if err != nil {
		s.Fatal(err)
	}
	return strings.TrimSpace(out)
}

func (s *server) until(what string, holds func() bool) {
	s.Helper()
	if !proc.Until(s.Context(), 10*time.Second, holds) {
		s.Fatal("never saw " + what)
	}
}

// receiver opens a pane that shows a screen, runs a command, and then records the lines that it is given.
func (s *server) receiver(shown, command string) (id string) {
	s.panes++
	id = s.do("new-window", "-P", "-F", "#{pane_id}", "-c", s.dir, "/bin/sh", "-c",
		`printf %s "$1"; `+command+`; exec cat >"$2"`, "sh", shown, "got%"+strconv.Itoa(s.panes))
	s.until("the receiver", func() bool {
		return s.do("display-message", "-p", "-t", id, "#{pane_current_command}") == "cat" &&
			shows([]string{s.do("capture-pane", "-p", "-t", id)}, shown)
	})
	return id
}

func (s *server) got(id string) string {
	data, _ := os.ReadFile(filepath.Join(s.dir, "got"+id))
	return string(data)
}

func (s *server) request(pane string) Request {
	return Request{
		Text:   text,
		To:     "tmux:" + pane,
		Filter: "^cat$",
		Agents: agents,
		Env:    s.env,
		Spool:  filepath.Join(s.dir, "spool"),
	}
}

func TestAutoTakesTheFirstOtherPane(t *testing.T) {
	s := newServer(t)
	refuses(t, s.request("auto"), "no other pane")
	own := s.receiver("", ":")
	first := s.receiver("", ":")
	second := s.receiver("", ":")
	r := s.request("auto")
	r.Env, r.From = r.Env.With("TMUX_PANE="+own), "a]\r\nrm $(x);\x1b[A\x03 C-c"
	receipt, err := Send(t.Context(), r)
	if err != nil ||
		receipt != (Receipt{Target: "tmux:" + first + " (work:2.0)", Note: "also matching: " + second + " (work:3.0)"}) {
		t.Fatal(receipt, err)
	}
	s.until("the line", func() bool { return s.got(first) != "" })
	path := pathIn(s.got(first))
	if want := "[handoff from a rm x C-c] Read " + path + " and acknowledge in conversation.\n"; s.got(first) != want ||
		filepath.Dir(path) != r.Spool {
		t.Errorf("got %q", s.got(first))
	}
	isPrivateCopy(t, path)
	panes, err := Panes(t.Context(), r.Env, nil, "cat", `:[13]\.`)
	if err != nil || len(panes) != 1 || panes[0].ID != second ||
		filepath.Base(panes[0].Dir) != filepath.Base(s.dir) {
		t.Errorf("%+v %v", panes, err)
	}
}

func TestNothingIsTypedWhereItCouldDoHarm(t *testing.T) {
	s := newServer(t)
	plain := s.receiver("", ":")
	asking := s.receiver(permission, ":")
	gone := s.receiver("", ":")
	s.do("kill-pane", "-t", gone)
	before := s.do("capture-pane", "-p", "-t", asking)
	refuses(t, s.request(gone), "no pane")
	refuses(t, s.request("wor:1.0"), "no pane")
	refuses(t, s.request("%0"), "a shell would execute")
	refuses(t, s.request(asking), "dialog")
	for cause, change := range map[string]func(*Request){
		"sender's own":     func(r *Request) { r.Env = r.Env.With("TMUX_PANE=" + plain) },
		"--filter-address": func(r *Request) { r.FilterAddress = "^other:" },
		`"claude"`:         func(r *Request) { r.Filter = "" },
		"empty":            func(r *Request) { r.Text = "" },
		"dialog":           func(r *Request) { r.Workers = func() []agent.Worker { return s.workers(true) } },
	} {
		r := s.request("work:1.0")
		change(&r)
		refuses(t, r, cause)
	}
	s.do("set-option", "-w", "-t", plain, "synchronize-panes", "on")
	refuses(t, s.request(plain), "synchronize-panes")
	s.do("copy-mode", "-t", plain)
	refuses(t, s.request(plain), "copy mode")
	_, err := os.Stat(s.request("").Spool)
	if err == nil || s.do("capture-pane", "-p", "-t", plain) != "" ||
		s.do("capture-pane", "-p", "-t", asking) != before {
		t.Error("something was written or typed")
	}
}

func TestEnterWaitsForTheLineAndASecondLook(t *testing.T) {
	s := newServer(t)
	late, deaf := s.receiver("", ":"), s.receiver("", "stty -echo")
	r, looks := s.request(late), 0
	r.Workers = func() []agent.Worker {
		looks++
		return s.workers(looks > 1)
	}
	refuses(t, r, "Enter was not pressed")
	refuses(t, s.request(deaf), "did not show the line")
	if s.got(late)+s.got(deaf) != "" {
		t.Error("Enter was pressed")
	}
}

func TestClaudeReadsInsideItsOwnDirectory(t *testing.T) {
	s := newServer(t)
	pane := s.receiver(idle, ":")
	if _, err := Send(t.Context(), s.request(pane)); err != nil {
		t.Fatal(err)
	}
	s.until("the line", func() bool { return strings.Contains(s.got(pane), s.dir+"/.claude/.runtime/handoff-tui/") })
	isPrivateCopy(t, pathIn(s.got(pane)))
}

func TestScreens(t *testing.T) {
	for shown, want := range map[string][2]bool{
		idle:                                {false, false},
		permission + idle:                   {false, false},
		permission:                          {true, false},
		"Overwrite? [y/N]":                  {true, false},
		rule + "! \n" + rule:                {true, false},
		rule + " A dialog in other words\n": {true, false},
		rule + "Which?\n  1. A\n" + rule + "❯ 2. Chat about this\n": {true, false},
		rule + "❯\u00a0half a thought\n" + rule:                     {false, true},
		rule + "❯ \x1b[7mT\x1b[0;2mry it\n" + rule:                  {false, false},
	} {
		if s := (screen{Pane: readPane(agents, shown)}); [2]bool{s.dialog(), s.Draft} != want {
			t.Errorf("%s\ndialog %v, drafting %v", shown, s.dialog(), s.Draft)
		}
	}
}
