package acceptance

import (
	"os"
	"path/filepath"
	"strings"

	"handoff-tui/internal/handoff"
)

// failsCleanly launches in a repository, and checks the error and that nothing is left.
func (u user) failsCleanly(repo, cause string, flags ...string) {
	u.t.Helper()
	file := u.Write(filepath.Join(u.Home, "doomed.md"), document("doomed", "text"))
	before := u.traces(repo)
	r := u.in(repo, append([]string{"relay", file}, flags...)...)
	equal(u, "the exit code", r.Code, 1)
	equal(u, "stdout", r.Stdout, "")
	u.holds(r.Stderr, cause)
	equal(u, "what is there", u.traces(repo), before)
}

func untrustedFolder(u user) {
	clone := filepath.Join(u.Home, "clone")
	u.Git(u.Home, "clone", "-q", u.Remote, clone)
	u.failsCleanly(clone, "not trusted by Claude Code: run `claude` in "+clone+" once")
}

func missingLogin(u user) {
	u.Env = u.Env.Without("ANTHROPIC_API_KEY")
	u.failsCleanly(u.Repo, "login required")
}

func badMode(u user) {
	u.failsCleanly(u.Repo, "'reckless' is invalid", "--permission-mode", "reckless")
	u.becomes(u.launch(u.Repo, "relay", filepath.Join(u.Home, "doomed.md")), "done")
}

func readsItsHandoff(u user) {
	u.Allow()
	id := u.launch(u.Repo, "relay", "--handoff", u.handoff("reader", "text"))
	u.becomes(id, "done")
	log := u.logs(id, "nothing to change")
	u.holds(log, "Read: ", " lines", "hop: 1", "Branch: handoff/reader",
		"Next action: Finish reader", "Edit only: *.txt, *.sh")
}

func newWorktree(u user) {
	u.Commit(u.Repo, "old.txt", "old\n")
	u.Write("main.go", "package main // half done\n")
	u.Write("new dir/new.txt", "untracked\n")
	u.Git(u.Repo, "rm", "-q", "old.txt")
	status := u.Git(u.Repo, "status", "--porcelain")
	r := u.row(u.launch(u.Repo, "relay", u.handoff("carry", "text"), "--carry", "all"))
	equal(u, "the branch", r.Branch, "handoff/carry")
	equal(u, "the main checkout's status", u.Git(u.Repo, "status", "--porcelain"), status)
	equal(u, "the worktree's status", u.Git(r.Cwd, "status", "--porcelain"), "M main.go\n D old.txt\n?? \"new dir/\"")
	for _, file := range []string{"main.go", "new dir/new.txt", ".claude/settings.local.json"} {
		equal(u, file, contents(filepath.Join(r.Cwd, file)), contents(filepath.Join(u.Repo, file)))
	}

	// A branch that only the remote has is taken up at its tip, without the uncommitted work.
	tip := u.Git(u.Remote, "commit-tree", "-m", "Elsewhere", "-p", "main", "main^{tree}")
	u.Git(u.Remote, "branch", "fix/far", tip)
	r = u.row(u.launch(u.Repo, "relay", u.handoff("far", "text", "active_branch: fix/far")))
	equal(u, "the branch", r.Branch, "fix/far")
	equal(u, "its tip", u.Git(r.Cwd, "rev-parse", "HEAD"), tip)
	equal(u, "its status", u.Git(r.Cwd, "status", "--porcelain"), "")
}

func givenPlaces(u user) {
	linked := filepath.Join(u.Home, "linked")
	u.Git(u.Repo, "worktree", "add", "-qb", "feature", linked)
	r := u.becomes(u.launch(linked, "relay", u.handoff("from-linked", "feature:linked")), "ready")
	equal(u, "the place", r.Cwd+" "+r.Branch, linked+" feature")

	id := u.launch(u.Repo, "relay", u.handoff("in-place", "commit:here"), "--cwd", ".")
	u.logs(id, "added here.txt")
	equal(u, "the folder", u.row(id).Cwd, u.Repo)
	equal(u, "the main checkout's last commit", u.Git(u.Repo, "log", "-1", "--format=%s"), "Add here")
	equal(u, "the statuses", u.Git(u.Repo, "status", "--porcelain")+u.Git(linked, "status", "--porcelain"), "")

	plain := filepath.Join(u.Home, "plain")
	notes := u.Write(filepath.Join(plain, "HANDOFF.md"), "# Notes\n\nSCENARIO:text\n\n## Next steps\n\n1. Tidy up\n")
	if err := u.Trust(plain); err != nil {
		u.t.Fatal(err)
	}
	r = u.becomes(u.launch(plain, "relay", notes), "done")
	equal(u, "the place outside a repository", r.Cwd+" "+r.Branch, plain+" ")
}

func refusals(u user) {
	first := u.handoff("first", "gate:never", "active_branch: fix/taken")
	live := u.row(u.launch(u.Repo, "relay", first))
	good := document("next", "text")
	changed := func(from, to string) string { return strings.Replace(good, from, to, 1) }
	before := u.traces(u.Repo)
	for _, c := range []struct {
		text, refusal string
		flags         []string
	}{
		{text: changed("mem_class: operational\n", ""), refusal: "lacks mem_class"},
		{text: changed("project_id: proj", "project_id: null"), refusal: "project_id is empty"},
		{text: changed("- `/review`", ""), refusal: "Suggested skills names none"},
		{text: changed("## Suggested skills", "## Other"), refusal: "no Suggested skills"},
		{text: changed("Half way.", "See RM-0034."), refusal: "RM-0034 lacks its roadmap"},
		{text: document("next", "text", "hop: 1 # first"), refusal: "hop"},
		{text: document("next", "text", "hop: 8"), refusal: "hop 8 has reached the ceiling"},
		{text: document("next", "text", "worktree: "+u.Home), refusal: "--cwd " + u.Home},
		{text: "\n", refusal: "empty"},
		{text: "# Handoff\n\n## Goal\n\n## Next steps\n", refusal: "skeleton"},
		{text: contents(first), refusal: "relaunch " + live.ID},
		{text: good, refusal: "already works", flags: []string{"--cwd", live.Cwd}},
		{text: document("next", "text", "active_branch: fix/taken"), refusal: "already works in fix/taken"},
	} {
		args := append([]string{"relay", u.Write(handoffDir+"next.md", c.text)}, c.flags...)
		u.holds(u.says(1, c.refusal, args...), "refused: ")
		u.says(1, c.refusal, append(args, "--dry-run")...)
	}
	equal(
		u,
		"the listed state of a handoff whose branch is taken",
		u.listed(filepath.Join(u.Repo, handoffDir, "next.md")).State,
		"refused",
	)
	u.says(0, "claude --bg", "relay", u.Write(handoffDir+"next.md", good), "--dry-run")
	equal(u, "what is there", u.traces(u.Repo), before)
}

func simultaneousLaunches(u user) {
	r := u.Run(u.Repo, "sh", "-c", `for i in 1 2 3; do (handoff-tui relay "$0"; echo "exit $?") & done; wait`,
		u.handoff("once", "gate:never"))
	equal(u, "the launches", strings.Count(r.Stdout, "exit 0"), 1)
	equal(u, "the refusals", strings.Count(r.Stderr, "already launched"), 2)
	equal(u, "the rows", len(u.rows()), 1)
	worktrees, _ := os.ReadDir(filepath.Join(u.Repo, ".claude/worktrees"))
	equal(u, "the worktrees", len(worktrees), 1)
}

func chain(u user) {
	// No document declares its hop.
	handOver := func(name, scenario string) string {
		u.Write(u.mock(name), document(name, scenario))
		return "echo " + name + " >" + name + ".txt && git add . && git commit -qm 'Before " + name + "'\n" +
			"mkdir -p " + handoffDir + ` && cp "$HOME/mock/` + name + `" ` + handoffDir + name + ".md\n"
	}
	u.Script("one", handOver("second", "run:two")+
		"handoff-tui relay "+handoffDir+`second.md && touch "$HOME/mock/relayed"`,
		"Handed over.\n\nresult: handed over")
	u.Script("two", handOver("third", "fail"), "")
	first := u.launch(u.Repo, "relay", u.handoff("first", "run:one"))

	second := u.sees("second", "has finished", func(r row) bool { return r.Verdict == "ready" })
	old := u.sees(first, "has been stopped", func(r row) bool { return r.PID == 0 && r.Verdict == "stopped" })
	equal(u, "the first's successor", old.SupersededBy, second.ID)
	u.logs(first, "Handed over.")
	equal(u, "the success of its own relay", exists(u.mock("relayed")), true)
	equal(u, "the second's hop", second.Hop, 2)
	equal(u, "the second's folder", second.Cwd, old.Cwd)

	file := filepath.Join(second.Cwd, handoffDir, "third.md")
	capped := u.Run(second.Cwd, "env", "ODIN_RELAY_HOP_MAX=2", program, "relay", file)
	u.holds(capped.Stderr, "hop 2 has reached the ceiling")
	third := u.becomes(u.launch(second.Cwd, "relay", file), "failed")
	equal(u, "the third's hop", third.Hop, 3)

	u.says(1, "unchanged", "relaunch", third.ID)
	const note = "Write the schema first. SCENARIO:feature:schema"
	again := u.becomes(u.launch(u.Repo, "relaunch", third.ID, "--note", note), "ready")
	equal(u, "the relaunch", [...]string{again.Cwd, again.Branch}, [...]string{old.Cwd, "handoff/first"})
	equal(u, "its hop and commits", [...]int{again.Hop, again.Ahead}, [...]int{3, 3})
	_, given, _ := strings.Cut(u.logs(again.ID, "your handoff: "), "your handoff: ")
	given, _, _ = strings.Cut(given, "\n")
	u.holds(contents(given), "the schema file does not exist", "Before third", "Write the schema first.")
	for _, r := range u.rows() {
		if r.ID != again.ID && (r.Verdict != "stopped" || r.PID != 0) {
			u.t.Errorf("a predecessor is %+v, want it stopped", r)
		}
	}
	u.says(1, "superseded", "continue", first)
}

func foreignSession(u user) {
	file := u.handoff("theirs", "text", "hop: 2")
	equal(u, "the state before", u.listed(file).State, "waiting")
	id := u.Start(u.Repo, "by-script", "Read "+file+" and go on.")
	r := u.becomes(id, "done")
	equal(u, "its handoff", r.Handoff, file)
	equal(u, "its hop", r.Hop, 3)
	l := u.listed(file)
	equal(u, "the state after", l.State+" "+l.Successor, "launched "+id)
	u.says(1, "already launched", "relay", file)
}

func sourceInAPrompt(u user) {
	u.Commit(u.Repo, "internal/handoff/parse.go", "package handoff\n")
	r := u.becomes(u.Start(u.Repo, "fixer", "SCENARIO:fail Fix the ZEBRA panic in internal/handoff/parse.go"), "failed")
	equal(u, "its handoff", r.Handoff, "")
	equal(u, "its hop", r.Hop, 0)
	next := u.row(u.launch(u.Repo, "relaunch", r.ID, "--note", "Try again."))
	copies, _ := filepath.Glob(filepath.Join(next.Cwd, handoff.PrivateDir, "*.md"))
	if len(copies) != 1 {
		u.t.Fatalf("the successor has the handoffs %q", copies)
	}
	u.holds(contents(copies[0]), "ZEBRA", "Try again.")
}

func inTheEditor(u user) {
	u.Env = u.Env.With("EDITOR=" + u.install("editor", `exec sh "$HOME/mock/edit" "$1"`))
	types := func(sh string) { u.Write(u.mock("edit"), sh) }

	types("true")
	writer := u.Terminal(u.Repo, 200, 40, program, "new")
	writer.Wait("skeleton")
	equal(u, "the exit code for an untouched skeleton", writer.Exit(), 1)
	types(`cp "` + u.Write(u.mock("text"), document("edited", "fail")) + `" "$1"`)
	writer = u.Terminal(u.Repo, 200, 40, program, "new")
	equal(u, "the exit code", writer.Exit(), 0)
	var file string
	for _, l := range decode[[]listing](u, u.does("handoffs", "--json")) {
		if l.Title == "edited" {
			file = l.Path
		}
	}
	writer.Wait(file)

	u.Write(file, document("edited", "fail", "hop: many"))
	term := u.dashboard()
	term.Send("2")
	showsRow(term, "refused", "edited")
	term.Send("g\r")
	term.Wait("e edit the handoff")
	term.Send("e")
	term.Wait("enter launch")
	term.Send("\r")
	showsRow(term, "failed", "edited")
	old := u.row("edited")

	types(`echo "Make the schema up. SCENARIO:feature:schema" >>"$1"`)
	term.Wait("a amend")
	term.Send("a")
	showsRow(term, "ready", "added pages to schema.sh")
	equal(u, "the old session's successor", u.row(old.ID).SupersededBy, u.row("edited").ID)
	equal(u, "the folder", u.row("edited").Cwd, old.Cwd)
}

func oddBranches(u user) {
	u.Git(u.Repo, "branch", "feat/x")
	u.Git(u.Remote, "branch", "develop", "main")
	u.Git(u.Repo, "fetch", "-q")
	moved := u.Git(u.Remote, "commit-tree", "-m", "Since the fetch", "-p", "main", "main^{tree}")
	u.Git(u.Remote, "update-ref", "refs/heads/develop", moved)
	for declared, branch := range map[string]string{
		"origin/main": "handoff/odd", "refs/heads/main": "handoff/odd", "feat": "handoff/odd",
		"feat/x/y": "handoff/odd", "origin/develop": "develop",
	} {
		file := u.Write(filepath.Join(u.Home, "odd.md"),
			"---\nbranch: "+declared+"\n---\n# Odd\n\n## Next steps\n\nSCENARIO:text\n")
		u.holds(u.does("relay", file, "--name", "odd", "--dry-run"), "Branch: "+branch+"\n")
	}
	text := "---\nbranch: develop\n---\n# Odd\n\n## Next steps\n\nSCENARIO:text\n"
	r := u.becomes(u.launch(u.Repo, "relay", u.Write(filepath.Join(u.Home, "odd.md"), text)), "ready")
	equal(u, "where it starts", u.Git(r.Cwd, "rev-parse", "HEAD"), moved)
	resaved := strings.ReplaceAll(text, "Odd\n", "Odd  \n\n") + "\n"
	u.says(1, "already launched", "relay", u.Write(filepath.Join(u.Home, "resaved.md"), resaved))
}

func handoffsAreNotWork(u user) {
	id := u.launch(u.Repo, "relay", u.Write("HANDOFF.md", document("in place", "text")), "--cwd", ".")
	u.Write(".claude/handoff/HANDOFFS.md", "# Handoff Index\n")
	u.becomes(id, "done")
}
