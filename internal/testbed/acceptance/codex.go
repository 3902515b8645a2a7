package acceptance

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/gofrs/flock"

	agents "handoff-tui/internal/agent"
	"handoff-tui/internal/agent/backends"
	"handoff-tui/internal/git"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/testbed/fakecodex"
)

// inCodex launches a typed task that plays a scenario.
func (u user) inCodex(name, scenario string, flags ...string) string {
	u.t.Helper()
	args := append([]string{"relay", "--agent", "codex", "--name", name, "--task", "Do it. CODEX:" + scenario}, flags...)
	r := u.in(u.Repo, args...)
	id, _, _ := strings.Cut(r.Stdout, "\n")
	if r.Code != 0 {
		u.t.Fatalf("%q gave %+v", args, r)
	}
	return id
}

// othersThread starts a thread as another client of the daemon would, of which handoff-tui has stored nothing.
func (u user) othersThread(name, scenario string) string {
	u.t.Helper()
	cfg, err := backends.Load(u.Env.With("XDG_STATE_HOME="+filepath.Join(u.Home, "elsewhere")), u.Repo)
	id := ""
	if err == nil {
		repo, _ := git.Locate(u.Repo)
		launch := agents.Launch{Dir: u.Repo, Repo: repo, Name: name, Prompt: "CODEX:" + scenario}
		id, err = cfg.Agents.Named("codex").Start(u.t.Context(), launch)
	}
	if err != nil {
		u.t.Fatal(err)
	}
	return id
}

func codexBare(u user) {
	u.AddCodex()
	bare, checkout := filepath.Join(u.Home, "shop.git"), filepath.Join(u.Home, "shop")
	u.Git(u.Home, "clone", "-q", "--bare", u.Remote, bare)
	u.Git(bare, "worktree", "add", "-q", checkout, "main")
	task := []string{"relay", "--agent", "codex", "--repo", checkout, "--permission-mode", "workspace-write",
		"--task", "Do it. CODEX:commit:first"}
	u.says(1, "run `codex` in "+checkout, task...)

	configFile := u.CodexHome().Path("config.toml")
	config := contents(configFile) + fakecodex.TrustEntry(checkout)
	u.Write(configFile, config)
	id := u.launch(u.Repo, task...)
	u.holds(u.becomes(id, "needs-you").Reason, "git commit")
	u.KillCodex()
	u.does("reply", id, "CODEX:commit:second")
	u.holds(u.becomes(id, "needs-you").Reason, "Add second")
	u.does("reply", id, "--choose", "1")
	u.becomes(id, "ready")
	u.becomes(u.launch(u.Repo, "relay", "--from", id), "ready")
	equal(u, "the config of Codex", contents(configFile), config)
}

func codexOwnBranch(u user) {
	u.AddCodex()
	strayed, stayed := u.becomes(u.inCodex("strayed", "text"), "done"), u.becomes(u.inCodex("stayed", "text"), "done")
	u.Git(strayed.Cwd, "switch", "-qc", "private")
	u.Commit(strayed.Cwd, "private.txt", "private")
	u.dashboard()
	for _, file := range []string{"a.txt", "b.txt"} {
		u.Commit(stayed.Cwd, file, file)
		u.sees(stayed.ID, "is pushed for it", func(r row) bool { return r.Pushed })
	}
	equal(u, "the other branch on the remote", u.Git(u.Remote, "branch", "--list", "private"), "")
}

func codexGuards(u user) {
	u.AddCodex()
	configFile := u.CodexHome().Path("config.toml")
	config := contents(configFile)
	u.Git(u.Home, "clone", "-q", u.Repo, "clone")
	task := []string{"relay", "--agent", "codex", "--name", "box", "--task", "Do it. CODEX:boxed:box"}
	with := func(flags ...string) []string { return slices.Concat(task, flags) }
	clone := filepath.Join(u.Home, "clone")
	u.says(1, "run `codex` in "+clone, with("--repo", clone, "--permission-mode", "workspace-write")...)
	u.says(1, "is a model of Claude Code", with("--model", "opus")...)
	u.says(1, "is a permission mode of Claude Code", with("--permission-mode", "acceptEdits")...)
	u.says(1, "is a model of Claude Code", with("--model", "claude-opus-4-5")...)
	u.says(1, "is a model of Codex", "relay", "--task", "Do it.", "--model", "gpt-5-codex")
	u.says(1, "is a permission mode of Codex", "relay", "--task", "Do it.", "--permission-mode", "read-only,on-request")
	u.says(1, "is not a permission mode of Codex", with("--permission-mode", "yolo")...)
	u.says(64, "claude or codex", "relay", "--agent", "other", "--task", "Do it.")
	equal(u, "folders are opened by default", strings.Contains(u.does(with("--dry-run")...), "writable_roots"), false)

	u.configure("codex_model = \"claude-opus-4-5\"\n")
	u.holds(u.does(with("--dry-run")...), "claude-opus-4-5")
	u.configure("claude = \"/mistyped/claude\"\n")
	u.says(1, "correct `claude`", "relay", "--task", "Do it.")

	u.configure("codex_commits = true\n")
	common := filepath.Join(u.Repo, ".git")
	u.holds(u.does(with("--dry-run")...), common+"/objects", common+"/refs/heads/handoff/box,", common+"/worktrees/box")
	equal(u, "the daemon, after refusals and dry runs", u.CodexHome().Daemon(), 0)
	equal(u, "the commits", u.becomes(u.launch(u.Repo, task...), "ready").Ahead, 1)
	equal(u, "the config of Codex", contents(configFile), config)

	u.Commit(u.Repo, ".handoff-tui.toml", "agent = \"codex\"\non_limit = \"codex\"\n")
	file := u.Write("HANDOFF.md", "---\nagent: codex\n---\n# Next\n\n## Next steps\n\n1. Build it.\n")
	u.holds(u.in(u.Repo, "relay", "--dry-run", file).Stdout, "claude --bg")
}

func codexAttach(u user) {
	u.AddCodex()
	id := u.inCodex("asks", "permission")
	token := u.becomes(id, "needs-you").Request.Token
	term := u.Terminal(u.Repo, 120, 40, program, "attach", id)
	term.Wait("Would you like to run", "touch")
	term.Send("\x1a")
	equal(u, "the exit code", term.Exit(), 0)
	equal(u, "the request", u.row(id).Request.Token, token)

	u.does("reply", id, "--choose", "2")
	u.waitsForAReason(id, "Shell: touch")
	u.does("reply", id, "Skip that. CODEX:overflow")
	u.holds(u.becomes(id, "failed").Reason, "context window")
	equal(u, "the command ran", exists(u.mock("approved")), false)

	u.does("reply", id, "CODEX:commit:half")
	u.becomes(id, "needs-you")
	u.does("stop", id)
	u.holds(u.becomes(id, "stopped").Reason, "with unlanded work")
}

func (u user) rolloutOf(id string) string {
	paths, _ := filepath.Glob(u.CodexHome().Path("sessions", "*", "*", "*", "*"+id+".jsonl"))
	return strings.Join(paths, " ")
}

func codexPlan(u user) {
	u.AddCodex()
	u.configure("agent = \"codex\"\ncodex_commits = true\n")
	u.Script("one", commits("a.txt", "a"), result("completed", "added a", "a.txt", "none"))
	plan := u.plan(
		"`parent` — `test -s a.txt`",
		strings.Replace(agent("A1", 1, "none", "`a.txt`", "run:one"), "| |", "| opus |", 1),
	)
	u.holds(u.does("plan", plan, "--dry-run"), "sandbox of Codex", "A1 · its default model")
	u.holds(u.does("plan", plan), "A1: completed · added a")
	equal(u, "the agent", u.row("limits-A1").Agent, "codex")
	u.says(0, "landed", "land", "limits", "--yes", "--no-gate")
	equal(u, "the file", u.Git(u.Remote, "show", "main:a.txt"), "a")
}

func oneAgent(u user) {
	said := func() string { return strings.ToLower(u.does("health") + u.does("status")) }
	u.becomes(u.Start(u.Repo, "first", "text"), "done")
	equal(u, "a missing Codex is mentioned", strings.Contains(said(), "codex"), false)
	u.says(1, "codex is not installed", "relay", "--agent", "codex", "--task", "Do it.")
	u.AddCodex()
	equal(u, "an unused Codex is mentioned", strings.Contains(said(), "codex"), false)
	u.inCodex("second", "text")
	u.holds(said(), "agent", "up (codex)")

	u.does("cleanup", "first", "--yes")
	if err := u.Kill(); err != nil {
		u.t.Fatal(err)
	}
	for _, path := range []string{filepath.Join(u.Bin, "claude"), u.ConfigDir} {
		if err := os.RemoveAll(path); err != nil {
			u.t.Fatal(err)
		}
	}
	u.AllowSupervisor()
	id := u.launch(u.Repo, "relay", "--task", "Wait. CODEX:gate:go")
	equal(u, "a missing Claude Code is mentioned", strings.Contains(said(), "claude"), false)
	u.KillCodex()
	u.logs(id, toldToGoOn)
}

func codexOddities(u user) {
	u.AddCodex()
	for _, oddity := range []string{"flag", "request", "ending"} {
		id := u.inCodex(oddity, "odd:"+oddity)
		u.holds(u.becomes(id, "unknown").Reason, "upgrade handoff-tui")
		equal(u, "a choice's exit code", u.in(u.Repo, "reply", id, "--choose", "1").Code, 1)
	}
	grant := u.inCodex("grant", "odd:grant")
	equal(u, "the kind of request", u.becomes(grant, "needs-you").Request.Kind, "dialog")
	blocking := u.becomes(u.inCodex("blocking", "odd:blocking"), "needs-you").ID
	u.does("reply", blocking, "--choose", "2")
	u.logs(blocking, "Chosen: "+fakecodex.Options[1])
	later := u.becomes(u.inCodex("later", "question"), "needs-you").ID
	u.does("reply", later, "Neither of them.")
	u.becomes(later, "done")

	u.inCodex("retries", "odd:retries")
	term := u.dashboard()
	showsRow(term, "stalled", "retries", "503")
	daemon := u.CodexHome().Daemon()
	u.signal(daemon, syscall.SIGSTOP)
	term.Wait("The daemon is frozen (Codex)")
	u.holds(u.in(u.Repo, "health").Stdout, "kill -CONT")
	u.says(1, "frozen", "relay", "--agent", "codex", "--task", "Do it.")
	u.signal(daemon, syscall.SIGCONT)
	u.does("stop", grant)
	showsRow(term, "stopped", "grant")
}

func codexOutside(u user) {
	u.AddCodex()
	id := u.inCodex("shared", "gate:never")
	busy := u.row(u.inCodex("busy", "sleep"))
	commands := func() int {
		inside, _ := proc.Inside(u.t.Context(), busy.Cwd)
		return len(slices.DeleteFunc(inside, func(p proc.Process) bool { return p.Name != "sleep" }))
	}
	u.Until("its command runs", func() bool { return commands() == 1 })
	u.KillCodex()
	u.does("stop", busy.ID)
	equal(u, "the commands that outlive a crash and a stop", commands(), 0)

	u.becomes(id, "dead")
	writer := flock.New(u.CodexHome().Path("thread-writer-locks", id+".lock"))
	if err := writer.Lock(); err != nil {
		u.t.Fatal(err)
	}
	defer func() { _ = writer.Unlock() }()
	u.becomes(id, "working")
	u.says(1, "outside the daemon", "reply", id, "Go on.")
	u.says(1, "outside the daemon", "stop", id)
}
