package acceptance

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"handoff-tui/internal/standin/script"
	"handoff-tui/internal/testbed"
)

const program = "handoff-tui"

// user is someone with a repository, a claude and handoff-tui.
type user struct {
	*testbed.Bed
	t *testing.T
}

// row is what the scenarios read of `status --json`.
type row struct {
	ID, Name, Verdict, Reason, Cwd, Branch, Handoff, Plan string
	Ahead, Hop, PID                                       int
	Agent, Model                                          string
	Result                                                string
	Tasks                                                 struct{ Done, Total int }
	ContextPercent                                        int `json:"context_percent"`
	Pushed                                                bool
	SupersededBy                                          string    `json:"superseded_by"`
	ResumesAt                                             time.Time `json:"resumes_at"`
	Request                                               request
}

type request struct {
	Kind, Text, Token string
	Choices           []struct{ Label string }
}

// listing is what they read of `handoffs --json`.
type listing struct{ Path, Format, Title, State, Successor string }

// event is a line of `status --watch --json`, or what an alert command is given.
type event struct {
	Event, ID, To, Reason string
	Alert                 bool
}

func (u user) in(dir string, args ...string) testbed.Result {
	u.t.Helper()
	return u.Run(dir, append([]string{program}, args...)...)
}

// says runs a command, checks its exit code and that its output holds a text, and returns all that it printed.
func (u user) says(code int, text string, args ...string) string {
	u.t.Helper()
	r := u.in(u.Repo, args...)
	if r.Code != code || !strings.Contains(r.Stdout+r.Stderr, text) {
		u.t.Fatalf("%q exited with %d, want %d and %q:\n%s%s", args, r.Code, code, text, r.Stdout, r.Stderr)
	}
	return r.Stdout + r.Stderr
}

func (u user) does(args ...string) string {
	u.t.Helper()
	return u.says(0, "", args...)
}

// launch runs relay or relaunch in a folder, and returns the new session's id.
func (u user) launch(dir string, args ...string) string {
	u.t.Helper()
	r := u.in(dir, args...)
	lines := strings.Split(strings.TrimSpace(r.Stdout), "\n")
	if r.Code != 0 || len(lines) != 3 || lines[1] != program+" attach "+lines[0] {
		u.t.Fatalf("%q gave %+v, want an id, the attach command and the next action", args, r)
	}
	return lines[0]
}

func decode[T any](u user, text string) (value T) {
	u.t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		u.t.Fatalf("%v in %q", err, text)
	}
	return value
}

func (u user) rows() []row {
	u.t.Helper()
	return decode[struct{ Successors []row }](u, u.in(u.Repo, "status", "--json").Stdout).Successors
}

func (u user) row(idOrName string) row {
	u.t.Helper()
	for _, r := range u.rows() {
		newestOfName := r.Name == idOrName && r.SupersededBy == ""
		if r.ID == idOrName || newestOfName {
			return r
		}
	}
	return row{}
}

// sees waits until a row satisfies a condition. It pauses between readings, since each one starts processes.
func (u user) sees(id, what string, holds func(row) bool) (r row) {
	u.t.Helper()
	u.Until(id+" "+what, func() bool {
		if r = u.row(id); holds(r) {
			return true
		}
		time.Sleep(100 * time.Millisecond)
		return false
	})
	return r
}

func (u user) becomes(id, verdict string) row {
	u.t.Helper()
	return u.sees(id, "is "+verdict, func(r row) bool { return r.Verdict == verdict })
}

// logs waits until a session's log holds a text, and returns all of the log.
func (u user) logs(id, text string) (log string) {
	u.t.Helper()
	u.Until(fmt.Sprintf("the log of %s holds %q", id, text), func() bool {
		log = u.in(u.Repo, "logs", id, "--full").Stdout
		return strings.Contains(log, text)
	})
	return log
}

func (u user) listed(path string) listing {
	u.t.Helper()
	for _, l := range decode[[]listing](u, u.does("handoffs", "--json")) {
		if l.Path == path {
			return l
		}
	}
	return listing{}
}

// explain adds to a failure what the user would have looked at.
func (u user) explain() {
	if u.t.Failed() {
		for _, r := range u.rows() {
			u.t.Logf("%+v\n%s", r, u.in(u.Repo, "logs", r.ID, "--tail", "6").Stdout)
		}
	}
}

func equal[T comparable](u user, what string, got, want T) {
	u.t.Helper()
	if got != want {
		u.t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func (u user) holds(text string, parts ...string) {
	u.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			u.t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// document is a handoff in the relay format, whose successor plays a scenario.
func document(title, scenario string, frontMatter ...string) string {
	front := []string{
		"created_at: 2026-07-09T13:04:22Z",
		"project_id: proj",
		"mem_class: operational",
		"plan_file: null",
		"next_action: Finish " + title,
	}
	if !slices.ContainsFunc(frontMatter, func(line string) bool { return strings.HasPrefix(line, "active_branch") }) {
		front = append(front, "active_branch: main")
	}
	const body = "## Where the work stopped\n\nHalf way. SCENARIO:%s\n\n" +
		"## Authorization scope\n\nedit only: `*.txt`, `*.sh`\n\n## Suggested skills\n\n- `/review`\n"
	front = append(front, frontMatter...)
	return fmt.Sprintf("---\n%s\n---\n\n# %s\n\n"+body, strings.Join(front, "\n"), title, scenario)
}

const handoffDir = ".claude/.runtime/handoff/"

func (u user) handoff(title, scenario string, frontMatter ...string) string {
	u.t.Helper()
	return u.Write(handoffDir+title+".md", document(title, scenario, frontMatter...))
}

func (u user) configure(settings string) {
	u.t.Helper()
	u.Configure(settings)
}

// install puts a shell script on the PATH.
func (u user) install(name, sh string) string {
	u.t.Helper()
	path := u.Write(filepath.Join(u.Bin, name), "#!/bin/sh\n"+sh+"\n")
	if err := os.Chmod(path, 0o755); err != nil {
		u.t.Fatal(err)
	}
	return path
}

func (u user) dashboard(flags ...string) *testbed.Terminal {
	u.t.Helper()
	term := u.Terminal(u.Repo, 140, 40, append([]string{program}, flags...)...)
	term.Wait("Successors")
	return term
}

// showsRow waits for a line of the screen that holds all the texts.
func showsRow(term *testbed.Terminal, texts ...string) {
	term.WaitFunc(fmt.Sprintf("a line shows %q", texts), func(screen string) bool {
		return slices.ContainsFunc(strings.Split(screen, "\n"), func(line string) bool {
			return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(line, text) })
		})
	})
}

// watch starts `status --watch --json`, and returns the file that gets its events.
func (u user) watch() string {
	u.t.Helper()
	path := u.mock("events")
	u.Terminal(u.Repo, 120, 40, "sh", "-c", `exec handoff-tui status --watch --json >"$0"`, path).Wait("watching")
	return path
}

// events lists those in a file that satisfy a condition.
func (u user) events(path string, holds func(event) bool) (found []event) {
	u.t.Helper()
	for line := range strings.Lines(contents(path)) {
		if strings.HasSuffix(line, "\n") {
			if e := decode[event](u, line); holds(e) {
				found = append(found, e)
			}
		}
	}
	return found
}

func (u user) signal(pid int, signal syscall.Signal) {
	u.t.Helper()
	if pid <= 0 {
		u.t.Fatal("there is no process to signal")
	} else if err := syscall.Kill(pid, signal); err != nil {
		u.t.Fatal(err)
	}
}

// kill ends a terminal's program, and waits until it holds no lock any more.
func (u user) kill(term *testbed.Terminal) {
	u.t.Helper()
	u.signal(term.PID(), syscall.SIGKILL)
	term.Exit()
}

// busy starts a session that works until a gate opens, and waits until it has asked the model.
func (u user) busy(name, gate string) string {
	u.t.Helper()
	return u.launch(u.Repo, "relay", u.handoff(name, "gate:"+gate), "--name", name)
}

func (u user) mock(name string) string { return script.File(u.Home, name) }

func contents(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// traces is all that a launch could leave behind: worktrees, refs, changed files, records and rows.
func (u user) traces(repo string) string {
	u.t.Helper()
	records, _ := filepath.Glob(filepath.Join(u.Home, ".local/state", program, "launches", "*"))
	return fmt.Sprintln(
		u.Git(repo, "worktree", "list"),
		u.Git(repo, "for-each-ref"),
		u.Git(repo, "status", "--porcelain"),
		records,
		len(u.rows()),
	)
}
