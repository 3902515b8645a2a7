package acceptance

import (
	"path/filepath"
	"strings"
)

func typedTask(u user) {
	const task = "Please add the greeting to the shop.\n\nSCENARIO:commit:greeting"
	u.holds(
		u.does("relay", "--task", task, "--dry-run"),
		"task       Please add",
		"branch     handoff/add-greeting-to-shop",
	)
	first := u.becomes(u.launch(u.Repo, "relay", "--task", task), "ready")
	equal(u, "the name", first.Name, "add-greeting-to-shop")
	equal(u, "the hop", first.Hop, 1)
	equal(u, "the user's checkout", u.Git(u.Repo, "status", "--porcelain"), "")
	equal(u, "the handoffs", strings.TrimSpace(u.does("handoffs", "--json")), "[]")

	second := u.becomes(u.launch(u.Repo, "relay", "--task", task), "ready")
	equal(u, "the name of the same text", second.Name, "add-greeting-to-shop-2")
	equal(u, "its branch", second.Branch, "handoff/add-greeting-to-shop-2")

	amended := u.launch(u.Repo, "relaunch", first.ID, "--note", "Say goodbye too. SCENARIO:commit:goodbye")
	u.sees(amended, "has both commits", func(r row) bool { return r.Verdict == "ready" && r.Ahead == 2 })
	u.holds(u.sh(first.Cwd, "cat .claude/.runtime/handoff-tui/*.md"), "to the shop. SCENARIO:commit:greeting ## Amendment")
	u.does("land", amended, "--yes", "--no-gate")
	equal(u, "what landed", u.sh(u.Repo, "ls goodbye.txt greeting.txt"), "goodbye.txt greeting.txt")
}

func awkwardTasks(u user) {
	for task, name := range map[string]string{
		"lint":               "lint",
		"--help is too long": "help-is-too-long",
		"---\nhop: 99\nworktree: /nowhere\nmodel: other\n---\n": "hop-99",
		`{"retry": [1, 2`:          "retry-1-2",
		"# Title\n\n[DATE] {{.X}}": "title",
		"修复登录":                     "task",
	} {
		shown := u.does("relay", "--task", task, "--dry-run")
		u.holds(shown, "name       "+name+"\n", "hop        1\n", "a new worktree", strings.TrimSpace(task))
		if strings.Contains(shown, "warning") || strings.Contains(shown, "--model") {
			u.t.Errorf("%q was read as a handoff:\n%s", task, shown)
		}
	}
	before := u.traces(u.Repo)
	u.says(1, "the task is empty", "relay", "--task", "")
	u.says(1, "the task is empty", "relay", "--task", " \n\t")
	u.says(1, "the task is empty", "relay", "--task", "-")
	u.says(64, "--task", "relay", "HANDOFF.md", "--task", "both")

	const failing = "printf 'From stdin\\r\\nSCENARIO:text' | " +
		"handoff-tui relay --task - --permission-mode odd 2>&1 || true"
	_, again, _ := strings.Cut(u.sh(u.Repo, failing), "launch it with `")
	equal(u, "what the refusals and the failure left", u.traces(u.Repo), before)
	again, _, _ = strings.Cut(again, "`")
	u.holds(u.sh(u.Repo, again), " From stdin")
	u.becomes("from-stdin", "done")
}

func taskPlaces(u user) {
	u.sh(u.Repo, "touch diary.md parser.txt; echo '# Notes' >HANDOFF.md")
	const task = "Finish parser.txt as HANDOFF.md says. SCENARIO:text"
	u.holds(u.does("relay", "--task", task, "--dry-run"), "leaves     diary.md (the task does not name it)")
	named := u.row(u.launch(u.Repo, "relay", "--task", task))
	equal(u, "what went along", u.sh(named.Cwd, showStatus), "?? HANDOFF.md ?? parser.txt")
	chosen := u.row(u.launch(u.Repo, "relay", "--task", "Read it. SCENARIO:text", "--carry", "diary.md"))
	equal(u, "what was chosen", u.sh(chosen.Cwd, showStatus), "?? diary.md")

	beside := u.row(u.launch(named.Cwd, "relay", "--task", "Beside. SCENARIO:text"))
	equal(u, "the folder of a task typed in a worktree", beside.Cwd, filepath.Join(filepath.Dir(named.Cwd), beside.Name))
	equal(u, "who took over that worktree", u.row(named.ID).SupersededBy, "")
	u.says(64, "run relay in that repository", "relay", "HANDOFF.md", "--repo", u.Repo)
	u.says(64, "give one of them", "relay", "--task", "Afar.", "--repo", u.Repo, "--cwd", u.Repo)
	afar := u.row(u.launch(u.Home, "relay", "--task", "Afar. SCENARIO:text", "--repo", u.Repo))
	equal(u, "the branch of a task typed elsewhere", afar.Branch, "handoff/"+afar.Name)
}

const esc, down, shiftTab = "\x1b", "\x1b[B", "\x1b[Z"

func taskFromTheDashboard(u user) {
	other, _ := u.addRepo("other")
	u.becomes(u.launch(other, "relay", "--task", "Earlier. SCENARIO:text"), "done")
	term := u.dashboard()
	term.Send("iWrite the greeting\nSCENARIO:commit:greeting\t")
	term.Wait("where you are", "~/other")
	term.Send(down + "\r")
	showsRow(term, "repository", "~/other")
	term.Send(esc)
	term.WaitGone("New task")
	term.Send("q")
	equal(u, "the exit code", term.Exit(), 0)

	term = u.Terminal(u.Home, 80, 24, program)
	showsRow(term, "earlier")
	term.Send("i")
	term.Wait("Write the greeting", "SCENARIO:commit:greeting", "~/other")
	term.Send("\r")
	term.Wait("enter launch", "handoff/write-greeting")
	term.Send("pacc\r")
	showsRow(term, "p mode", "acceptEdits")
	term.Send("v")
	term.Wait("--permission-mode=acceptEdits")
	term.Send("v\r")
	showsRow(term, "ready", "write-greeting")
	equal(u, "its folder", u.row("write-greeting").Cwd, filepath.Join(other, ".claude/worktrees/write-greeting"))
	term.Send(shiftTab)
	term.Wait("a typed task", "SCENARIO:commit:greeting")

	term.Send("iAgain\r")
	showsRow(term, "acceptEdits", "as last time")
	if shown := u.in(other, "relay", "--task", "Again", "--dry-run").Stdout; strings.Contains(shown, "acceptEdits") {
		u.t.Errorf("a command takes up the dialog's choice:\n%s", shown)
	}
}

// addRepo makes another repository with a remote. It has to come before the first session, which would undo the trust.
func (u user) addRepo(name string) (repo, remote string) {
	u.t.Helper()
	repo, remote, err := u.AddRepo(u.t.Context(), name, map[string]string{"README.md": name + "\n"})
	if err != nil {
		u.t.Fatal(err)
	}
	return repo, remote
}
