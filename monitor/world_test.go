package monitor

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/agent/backends"
	"handoff-tui/internal/agent/claude"
	"handoff-tui/internal/config"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m, nil) }

// world is a bed in which the test writes the CLI's files itself, so that it can hold any state still. Its workers and
// its daemon are real processes that do nothing.
type world struct {
	*testbed.Bed
	t    *testing.T
	cfg  config.Config
	want Options
	home claude.Home
	book ledger.Ledger
	jobs int
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{Bed: testbed.New(t), t: t, want: Everything()}
	var err error
	w.cfg, err = backends.Load(w.Env, w.Repo)
	w.must(err)
	w.home, w.book = claude.Home(w.ConfigDir), ledger.Ledger(w.cfg.StateDir)
	w.want.CrossCheck = false
	return w
}

func parallelWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	return newWorld(t)
}

// listAll takes every handoff to be waiting.
func listAll(_ config.Config, s *Snapshot, found []handoff.Found) []Listing {
	list := make([]Listing, len(found))
	for i, f := range found {
		list[i] = Listing{Found: f, State: Waiting}
		list[i].Dismissed = s.Ledger.Dismissed[list[i].Identity()]
	}
	return list
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

// replace writes a file as the CLI does, by renaming.
func (w *world) replace(path, text string) {
	w.t.Helper()
	w.must(os.Rename(w.Write(path+".tmp", text), path))
}

func (w *world) date(path string, at time.Time) {
	w.t.Helper()
	w.must(os.Chtimes(path, at, at))
}

func (w *world) program(path, script string) string {
	w.t.Helper()
	// Written by a child: a file that this process has open for writing while another test forks cannot be run.
	source := w.Write(path+".source", "#!/bin/sh\n"+script+"\n")
	if made := w.Run(w.Home, "sh", "-c", `cp "$0" "$1" && chmod +x "$1"`, source, path); made.Code != 0 {
		w.t.Fatal(made.Stderr)
	}
	return path
}

// spy makes a script that counts its calls by their pids in a file beside it.
type spy string

func (w *world) spy(name, script string) spy {
	w.t.Helper()
	return spy(w.program(filepath.Join(w.Home, "spies", name), `echo $$ >>"$0.calls"`+"\n"+script))
}

func (s spy) calls() []string {
	data, _ := os.ReadFile(string(s) + ".calls")
	return strings.Fields(string(data))
}

// claude puts a script in the CLI's place.
func (w *world) claude(script string) spy {
	w.t.Helper()
	s := w.spy("claude", script)
	w.cfg.Claude = string(s)
	w.cfg.Agents = backends.For(w.cfg)
	return s
}

// git puts a script before the real git. It changes this process's PATH, so its test cannot be parallel.
func (w *world) git(script string) spy {
	w.t.Helper()
	s := w.spy("git", script+"\nexec "+w.Env.Find("git")+` "$@"`)
	w.t.Setenv("PATH", filepath.Dir(string(s))+":"+os.Getenv("PATH"))
	return s
}

type process struct {
	*exec.Cmd
	start string
}

func (w *world) process() process {
	w.t.Helper()
	cmd := exec.Command("sleep", "600")
	w.must(cmd.Start())
	info, _ := proc.Inspect(cmd.Process.Pid)
	p := process{cmd, info.Start}
	w.t.Cleanup(p.kill)
	return p
}

func (p process) kill() {
	_ = p.Process.Kill()
	_ = p.Wait()
}

func (p process) fields() string {
	return fmt.Sprintf(`"pid":%d,"procStart":%q`, p.Process.Pid, p.start)
}

type daemonProcess struct {
	process
	socket *net.UnixListener
	w      *world
}

func (w *world) daemon() daemonProcess {
	w.t.Helper()
	_ = os.Remove(w.Socket())
	w.must(os.MkdirAll(filepath.Dir(w.Socket()), 0o700))
	socket, err := net.ListenUnix("unix", &net.UnixAddr{Name: w.Socket()})
	w.must(err)
	socket.SetUnlinkOnClose(false)
	d := daemonProcess{w.process(), socket, w}
	w.t.Cleanup(d.crash)
	w.replace(w.home.Path("daemon.lock"), "{"+d.fields()+"}")
	return d
}

func (d daemonProcess) crash() {
	d.kill()
	_ = d.socket.Close()
	// A child that another test has just forked holds the socket open until it runs its program.
	d.w.Until("the socket refuses", func() bool { return (&claude.Prober{Home: d.w.home}).Connect() == agent.Unreachable })
}

// job is a session. Its exported fields are its state file.
type job struct {
	State        claude.State `json:"state"`
	Tempo        claude.Tempo `json:"tempo"`
	Name         string       `json:"name"`
	Intent       string       `json:"intent"`
	Needs        string       `json:"needs"`
	SessionID    string       `json:"sessionId"`
	ResumeID     string       `json:"resumeSessionId"`
	Cwd          string       `json:"cwd"`
	WorktreePath string       `json:"worktreePath"`
	Branch       string       `json:"worktreeBranch"`
	Output       struct {
		Result string `json:"result"`
	} `json:"output"`
	CreatedAt time.Time `json:"createdAt"`
	UpdatedAt time.Time `json:"updatedAt"`

	w      *world
	id     string
	worker process
}

func longAgo() time.Time { return time.Now().Add(-time.Hour) }

func (w *world) job(dir string) *job {
	w.jobs++
	id := fmt.Sprintf("%08x", 0xa0000000+w.jobs)
	began := longAgo()
	return &job{
		w:         w,
		id:        id,
		Name:      fmt.Sprint("job-", w.jobs),
		SessionID: id + "-0",
		Cwd:       dir,
		CreatedAt: began,
		UpdatedAt: began,
	}
}

// finished is a session that ended its turn an hour ago and has no process.
func (w *world) finished(dir string) *job {
	j := w.job(dir)
	j.Output.Result = "it is done"
	j.save(claude.Done, claude.TempoIdle)
	w.date(j.file(), j.UpdatedAt)
	return j
}

// busy is a session in mid-turn, whose transcript has just been written.
func (w *world) busy(dir string) *job {
	j := w.job(dir)
	j.log(prompted)
	return j.status(claude.Busy).save(claude.Working, claude.TempoActive)
}

func (j *job) file() string { return j.w.home.Path("jobs", j.id, "state.json") }

func (j *job) save(state claude.State, tempo claude.Tempo) *job {
	j.State, j.Tempo = state, tempo
	data, err := json.Marshal(j)
	j.w.must(err)
	j.w.replace(j.file(), string(data))
	return j
}

func (j *job) workerFile() string {
	return j.w.home.Path("sessions", fmt.Sprint(j.worker.Process.Pid, ".json"))
}

// status has the session's worker, which it starts if need be, say what it is doing.
func (j *job) status(status claude.Status) *job {
	if j.worker.Cmd == nil {
		j.worker = j.w.process()
	}
	j.w.replace(j.workerFile(), fmt.Sprintf(`{%s,"jobId":%q,"cwd":%q,"status":%q,"statusUpdatedAt":%d}`,
		j.worker.fields(), j.id, cmp.Or(j.WorktreePath, j.Cwd), status, j.UpdatedAt.UnixMilli()))
	return j
}

func (j *job) finish() {
	j.log(answered)
	j.UpdatedAt = time.Now()
	j.save(claude.Done, claude.TempoIdle).status(claude.Idle)
}

const (
	stamped   = `{"timestamp":"2020-01-01T00:00:00Z",`
	prompted  = stamped + `"type":"user","message":{"content":"Go on."}}` + "\n"
	requested = stamped + `"type":"api-request","querySource":"repl_main_thread"}` + "\n"
	called    = stamped + `"type":"assistant","message":{"content":[{"type":"tool_use","id":"c",` +
		`"name":"Bash","input":{"command":"make test"}}]}}` + "\n"
	resulted = stamped + `"type":"user","message":{"content":[{"tool_use_id":"c","content":"FAIL"}]}}` + "\n"
	answered = stamped + `"type":"assistant","message":{"stop_reason":"end_turn",` +
		`"content":[{"type":"text","text":"Done."}]}}` + "\n"
)

func (j *job) transcript() string {
	return j.w.home.Path("projects", "proj", cmp.Or(j.ResumeID, j.SessionID)+".jsonl")
}

func (j *job) log(records ...string) *job {
	j.w.must(os.MkdirAll(filepath.Dir(j.transcript()), 0o700))
	file, err := os.OpenFile(j.transcript(), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	j.w.must(err)
	_, err = file.WriteString(strings.Join(records, ""))
	j.w.must(cmp.Or(err, file.Close()))
	return j
}

func (j *job) quietFor(d time.Duration) *job {
	j.w.date(j.transcript(), time.Now().Add(-d))
	return j
}

// worktree makes one on a new branch of that name, with a commit for each file.
func (w *world) worktree(name string, files ...string) string {
	dir := filepath.Join(w.Home, "worktrees", name)
	w.Git(w.Repo, "worktree", "add", "-qb", name, dir)
	for _, file := range files {
		w.Commit(dir, file, file+"\n")
	}
	return dir
}

// record makes a session a successor of ours, launched from main into its worktree.
func (w *world) record(j *job, scope ...string) {
	r := ledger.Record{
		Key:     j.id,
		ID:      j.id,
		Name:    j.Name,
		At:      j.CreatedAt,
		Started: true,
		Hop:     1,
		Location: ledger.Location{
			Dir:          j.Cwd,
			Repo:         w.Repo,
			Branch:       filepath.Base(j.Cwd),
			Start:        w.Git(w.Repo, "rev-parse", "main"),
			MadeWorktree: true,
			MadeBranch:   true,
		},
	}
	r.Handoff.Path, r.Handoff.Scope.Paths = filepath.Join(w.Repo, "HANDOFF.md"), scope
	w.must(w.book.Add(r, ""))
}
