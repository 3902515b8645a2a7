package acceptance

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"handoff-tui/internal/proc"
	"handoff-tui/internal/testbed"
)

// sh runs a script in a folder, and returns its output with the white space folded.
func (u user) sh(dir, script string) string {
	u.t.Helper()
	r := u.Run(dir, "sh", "-ec", script)
	if r.Code != 0 {
		u.t.Fatalf("%s: %+v", script, r)
	}
	return strings.Join(strings.Fields(r.Stdout), " ")
}

// notes writes a handoff outside the repository, whose successor changes nothing.
func (u user) notes(name, text string) string {
	return u.Write(filepath.Join(u.Home, name+".md"), "# "+name+"\n\n"+text+"\n\n## Next steps\n\n1. SCENARIO:text\n")
}

const showStatus = "git status --porcelain -uall"

func (u user) worktreeFolders() string { return u.sh(u.Repo, "ls .claude/worktrees") }

func carriedFiles(u user) {
	u.sh(u.Repo, "mkdir docs; echo 1 | tee parser.txt diary.md docs/a.md docs/b.md")
	file := u.notes("first", "parser.txt is half written. Leave diary.md alone, and see docs/ for more.")
	u.holds(u.does("relay", file, "--dry-run"),
		"carries    parser.txt (", "leaves     diary.md (", "docs/a.md, docs/b.md")
	u.holds(u.does("relay", file), "carries parser.txt (", "leaves diary.md (")
	first := u.row("first")
	equal(u, "what went along", u.sh(first.Cwd, showStatus), "?? parser.txt")
	u.logs(first.ID, "left behind in the user's checkout: diary.md, docs/a.md, docs/b.md")

	u.launch(u.Repo, "relaunch", first.ID, "--note", "Again.")
	equal(u, "the records that know of the file",
		u.sh(u.Home, `grep -l '"parser.txt": "' .local/state/handoff-tui/launches/*.json | wc -l`), "2")

	for i, c := range []struct{ flags, want string }{
		{"--carry none", ""},
		{"--carry a.md", "?? docs/a.md"},
		{"--carry auto --carry .", "?? docs/a.md ?? docs/b.md ?? parser.txt"},
	} {
		args := append([]string{"relay", u.notes(fmt.Sprint("next", i), "parser.txt")}, strings.Fields(c.flags)...)
		r := u.row(u.launch(filepath.Join(u.Repo, "docs"), args...))
		equal(u, "what went along with "+c.flags, u.sh(r.Cwd, showStatus), c.want)
	}
	u.failsCleanly(u.Repo, "matches no uncommitted file", "--carry", "typo.txt")
}

func sessionEdits(u user) {
	u.Write("diary.md", "private\n")
	const inPlace = `--settings={"worktree":{"bgIsolation":"none"}}`
	u.becomes(u.Start(u.Repo, "bystander", "commit:other", inPlace), "done")
	const body = `## Next actions\n\n1. Go on\n\n## Suggested skills\n\n- /review\n`
	u.Script("write", "printf '"+body+"' | handoff-tui new", "")
	writer := u.Start(u.Repo, "writer", "commit:draft", inPlace)
	u.becomes(writer, "done")
	u.sh(u.Repo, "git reset -q HEAD~2")
	u.does("reply", writer, "SCENARIO:run:write")
	u.logs(writer, "The script ran")
	file := filepath.Join(u.Repo, u.sh(u.Repo, "ls "+handoffDir+"*.md"))
	u.holds(u.does("relay", file, "--dry-run"), "carries    draft.txt (the handoff's session", "diary.md, other.txt (")
}

// commitSetup gives the base one setup command.
func (u user) commitSetup(command string) {
	u.Commit(u.Repo, ".handoff-tui.toml", "setup = ["+strconv.Quote(command)+"]\n")
}

func launchDialogChoices(u user) {
	u.commitSetup(`echo preparing; until test -e "$HOME/go"; do sleep 0.05; done`)
	u.sh(u.Repo, "touch diary.md extra.txt parser.txt")
	u.Write("HANDOFF.md", "# Ticks\n\nFinish parser.txt.\n\n## Next steps\n\n1. SCENARIO:text\n")
	term := u.dashboard()
	term.Send("2")
	showsRow(term, "waiting", "Ticks")
	term.Send("\r")
	term.Wait("[ ] extra.txt", "[x] parser.txt", "not approved yet")
	term.Send("cj j \r")
	showsRow(term, "[x] extra.txt", "you chose it")
	showsRow(term, "[ ] parser.txt", "you did not choose it")
	term.Send("\r")
	term.Wait("Approve the setup?", "$ echo preparing")
	term.Send("y")
	term.Wait("│ preparing")
	u.Write(filepath.Join(u.Home, "go"), "")
	term.Wait("launched ticks")
	equal(u, "what went along", u.sh(u.row("ticks").Cwd, showStatus), "?? extra.txt")
}

func setupApproval(u user) {
	u.commitSetup("echo built | tee built.out")
	first := u.notes("first", "")
	u.holds(u.does("relay", first, "--dry-run", "--approve-setup"), "setup      echo built | tee built.out")
	u.failsCleanly(u.Repo, "pass --approve-setup")

	term := u.Terminal(u.Repo, 120, 30, program, "relay", first)
	term.Wait("$ echo built", "[y/N]")
	term.Send("y\r")
	term.Wait("setup 1/1", "setup left built.out")
	equal(u, "the exit code", term.Exit(), 0)
	second := u.row(u.launch(u.Repo, "relay", u.notes("second", "")))
	equal(u, "the worktree", u.sh(second.Cwd, "cat built.out; "+showStatus), "built")

	u.commitSetup("echo no compiler; false")
	u.failsCleanly(u.Repo, "pass --approve-setup")
	u.failsCleanly(u.Repo, "  no compiler", "--approve-setup")
}

var madeUpToken = "ghp_" + strings.Repeat("madeUp42", 5)

// storesNoToken searches all that we write.
func (u user) storesNoToken(also string) {
	u.t.Helper()
	found := u.sh(u.Home, "grep -rl "+madeUpToken[:8]+" .local .cache "+u.Repo+"/.claude/worktrees "+also+" || true")
	equal(u, "where the token is", found, "")
}

func tokensAreMasked(u user) {
	u.configure(`alert_command = ["sh", "-c", "cat >>\"$HOME/alerts\""]`)
	events := u.watch()
	cut := strings.Repeat("x", 285) + " " + madeUpToken
	u.Script("leak", "echo "+cut, "It is no use.\n\nfailed: the server rejects "+madeUpToken)
	text := document("use "+madeUpToken+strings.Repeat(" and "+madeUpToken, 30), "run:leak")
	file := u.Write(filepath.Join(u.Home, "token.md"), text)
	id := u.launch(u.Repo, "relay", file)
	u.Until("the alert is raised", func() bool {
		return strings.Contains(contents(filepath.Join(u.Home, "alerts")), "the server rejects [")
	})
	u.launch(u.Repo, "relaunch", id, "--note", "Try "+madeUpToken+" SCENARIO:text")
	u.says(0, "masked", "send", file, "--to", "file:"+filepath.Join(u.Home, "sent"))
	u.storesNoToken("alerts sent " + events)
	equal(u, "the user's own file", contents(file), text)
}

func planSetup(u user) {
	u.commitSetup(`touch built.out; echo ran >>"$HOME/setups"`)
	check := "test -e built.out && echo " + madeUpToken + ` >"$HOME/checked"`
	file := u.plan("`parent` — `"+check+"`", agent("A1", 1, "none", "`a.txt`", "commit:a"))
	u.holds(u.does("plan", file, "--dry-run"), "setup      touch built.out", check)
	u.says(1, "pass --approve-setup", "plan", file)
	u.does("plan", file, "--approve-setup")
	equal(u, "what ran", u.sh(u.Home, "cat setups checked"), "ran ran "+madeUpToken)
	u.storesNoToken("")
}

// holdingHook makes each checkout of a worktree wait for as long as $HOME/hold-NAME exists, with its pid in that file.
func (u user) holdingHook() {
	hook := u.Write(".git/hooks/post-checkout", "#!/bin/sh\n"+hold)
	if err := os.Chmod(hook, 0o755); err != nil {
		u.t.Fatal(err)
	}
}

const hold = `f="$HOME/hold-$(basename "$PWD")"; test -e "$f" || exit 0
echo $$ >"$f"; while grep -qsx $$ "$f"; do sleep 0.05; done`

// held starts a launch, and waits until hold has stopped it. It returns its terminal and the file that holds it.
func (u user) held(name, command, file string) (term *testbed.Terminal, gate string) {
	gate = u.Write(filepath.Join(u.Home, "hold-"+name), "")
	term = u.Terminal(u.Repo, 120, 30, program, command, file, "--approve-setup")
	u.Until("the launch is held", func() bool { return contents(gate) != "" })
	return term, gate
}

func killedLaunch(u user) {
	u.sh(u.Repo, "echo 1 | tee parser.txt dropped.txt")
	for _, stage := range []string{"hook", "setup"} {
		if stage == "hook" {
			u.holdingHook()
		} else {
			u.sh(u.Repo, "rm .git/hooks/post-checkout")
			u.commitSetup("test -e half.out || touch half.out; " + hold)
		}
		file := u.notes(stage, "Finish parser.txt and dropped.txt.")
		term, gate := u.held(stage, "relay", file)
		u.kill(term)
		dir := filepath.Join(u.Repo, ".claude/worktrees", stage)
		u.sh(dir, "rm "+gate+"; echo mine >mine.txt; git init -q nested; echo too >nested/f")
		u.Commit(u.Repo, stage+".txt", "since\n")

		r := u.row(u.launch(u.Repo, "relay", file, "--carry", "parser.txt"))
		equal(u, "the place", r.Cwd+" "+r.Branch, dir+" handoff/"+stage)
		equal(u, "the files", u.sh(dir, "cat parser.txt mine.txt nested/f "+stage+".txt"), "1 mine too since")
		equal(u, "what git sees", u.sh(dir, showStatus+" -- . :!mine.txt :!nested"), "?? parser.txt")
	}
	equal(u, "the worktrees", u.worktreeFolders(), "hook setup")
	equal(u, "the records", u.sh(u.Home, "ls .local/state/handoff-tui/launches/*.json | wc -l"), "2")
}

func killedSetup(u user) {
	u.Commit(u.Repo, "lock.txt", "start\n")
	first := strconv.Quote(`echo first >>"$HOME/ran"; echo setup >lock.txt; touch built.out`)
	last := strconv.Quote("(" + hold + `); echo last >>"$HOME/ran"`)
	u.Commit(u.Repo, ".handoff-tui.toml", "setup = ["+first+", "+last+"]\n")
	u.Write("parser.txt", "half\n")
	file := u.notes("cut", "Finish parser.txt.")
	term, gate := u.held("cut", "relay", file)
	command, _ := strconv.Atoi(strings.TrimSpace(contents(gate)))
	u.kill(term)
	u.Until("the setup command has ended", func() bool {
		_, alive := proc.Inspect(command)
		return !alive
	})
	u.sh(u.Home, "rm "+gate)

	u.holds(u.does("relay", file), "an interrupted launch", "setup left built.out", "setup changed lock.txt")
	r := u.becomes("cut", "done")
	equal(u, "what ran", u.sh(u.Home, "cat ran"), "first first last")
	equal(u, "what git sees", u.sh(r.Cwd, showStatus), "M lock.txt ?? parser.txt")
	equal(u, "the worktrees", u.worktreeFolders(), "cut")
}

func planSweepsSetup(u user) {
	u.Commit(u.Repo, "lock.txt", "start\n")
	u.commitSetup("echo setup >lock.txt")
	u.Script(
		"all",
		"echo a >a.txt; git add -A; git commit -qm All",
		result("completed", "Done.", "a.txt", "none"),
	)
	u.does("plan", u.plan("`A1`", agent("A1", 1, "none", "`a.txt`", "run:all")), "--approve-setup")
	id := u.becomes("limits", "ready").ID
	u.says(1, "as the repository's setup left it: lock.txt", "land", id, "--no-gate", "--yes")
	u.does("land", id, "--no-gate", "--yes", "--allow", "lock.txt")
	equal(u, "the base's files", u.sh(u.Repo, "cat a.txt lock.txt"), "a setup")
}

func laterGlobalRule(u user) {
	u.Commit(u.Repo, ".handoff-tui.toml", `copy = [".env"]`)
	u.Write(".env", "private\n")
	r := u.row(u.busy("busy", "never"))
	u.watch()
	u.sh(r.Cwd, "touch a.later; echo '*.later' >>"+u.Write(filepath.Join(u.Home, ".config/git/ignore"), ""))
	u.Until("the rule applies", func() bool { return u.sh(r.Cwd, showStatus) == "" })
}

func killedPlanStart(u user) {
	u.holdingHook()
	file := u.plan("`A1`", agent("A1", 1, "none", "`a.txt`", "commit:a"))
	for _, name := range []string{"limits", "limits-a1"} {
		term, gate := u.held(name, "plan", file)
		u.kill(term)
		u.sh(u.Home, "rm "+gate)
	}
	u.says(0, "which an interrupted launch began", "plan", file)
	equal(u, "the plan's work", u.joined(), "a.txt")
	equal(u, "the worktrees", u.worktreeFolders(), "limits")
}

func slowHook(u user) {
	u.holdingHook()
	_, gate := u.held("slow", "relay", u.notes("slow", ""))
	u.launch(u.Repo, "relay", u.notes("quick", ""))
	equal(u, "the rows meanwhile", len(u.rows()), 1)
	u.sh(u.Home, "rm "+gate)
	u.becomes("slow", "done")
}

func namesakes(u user) {
	for i := range 4 {
		u.notes(fmt.Sprint("n", i), "")
	}
	u.sh(u.Repo, `for i in 0 1 2 3; do handoff-tui relay "$HOME/n$i.md" --name same & done; wait`)
	equal(u, "the worktrees", u.worktreeFolders(), "same same-2 same-3 same-4")
	equal(u, "the rows", len(u.rows()), 4)
}

func relaunchDeleted(u user) {
	old := u.becomes(u.launch(u.Repo, "relay", u.handoff("gone", "feature:kept")), "ready")
	u.does("stop", old.ID)
	u.sh(u.Repo, "rm -rf "+old.Cwd)
	u.commitSetup("true")
	before := u.traces(u.Repo)
	u.says(1, "--approve-setup", "relaunch", old.ID, "--note", "SCENARIO:text")
	equal(u, "what is there after a refusal", u.traces(u.Repo), before)
	again := u.row(u.launch(u.Repo, "relaunch", old.ID, "--note", "SCENARIO:text", "--approve-setup"))
	equal(u, "the place", again.Cwd+" "+again.Branch, old.Cwd+" "+old.Branch)
	equal(u, "its work", exists(filepath.Join(again.Cwd, "kept.txt")), true)
}

func layouts(u user) {
	const bare = `git clone -q --bare "$remote" .bare; echo 'gitdir: ./.bare' >.git; git worktree add -q r main`
	const clone = `git clone -q "$remote" r; cd r; `
	scripts := map[string]string{
		"submodule": `git init -q; git -c protocol.file.allow=always submodule -q add "$remote" r`,
		"separate":  `git clone -q --separate-git-dir store.git "$remote" r`,
		"bare":      bare,
		"bare-root": `git clone -q --bare "$remote" r.git; ln -s r.git r`,
		"shallow":   `git clone -q --depth 1 "file://$remote" r`,
		"fork": `git clone -q --bare "$remote" up; ` + clone +
			`git remote add -f upstream ../up; git branch -qu upstream/main`,
		"link-out":      clone + `mkdir ../dots; ln -s ../dots .claude`,
		"link-in":       clone + `mkdir c; touch c/keep; ln -s c .claude; git add -A; git commit -qm link`,
		"link-dangling": clone + `mkdir ../dots; ln -s ../dots .claude; git add -A; git commit -qm link`,
	}
	// All are trusted first, since a claude that runs would write its own settings over a new entry.
	repos := map[string]string{}
	for name, script := range scripts {
		repos[name] = u.trustedClone(name, script)
	}
	for name, repo := range repos {
		u.launchesIn(name, repo)
	}

	// A handoff behind a linked .claude is for the repository that has the link.
	u.sh(u.Repo, "git init -q ~/dots; mv .claude ~/dots; ln -s ~/dots/.claude .")
	r := u.row(u.launch(u.Home, "relay", u.handoff("behind", "text")))
	equal(u, "the commit", u.Git(r.Cwd, "rev-parse", "HEAD"), u.Git(u.Repo, "rev-parse", "handoff/behind"))
}

func reftable(u user) {
	if u.Run(u.Home, "git", "init", "-q", "--ref-format=reftable", "probe").Code != 0 {
		u.t.Skip("this git has no reftable")
	}
	u.launchesIn("reftable", u.trustedClone("reftable", `git clone -q --ref-format=reftable "$remote" r`))
}

// trustedClone gives the folder r that a script makes.
func (u user) trustedClone(name, script string) string {
	root := filepath.Join(u.Home, name)
	u.sh(u.Home, "remote="+u.Remote+"; mkdir "+root+"; cd "+root+"; "+script)
	repo := filepath.Join(root, "r")
	for _, dir := range []string{root, repo, u.Git(repo, "rev-parse", "--path-format=absolute", "--git-common-dir")} {
		if err := u.Trust(dir); err != nil {
			u.t.Fatal(err)
		}
	}
	return repo
}

func (u user) launchesIn(name, repo string) {
	before := u.Run(repo, "git", "status", "--porcelain", "-uall").Stdout
	file := u.Write(filepath.Join(u.Home, name+".md"), document(name, "commit:work"))
	r := u.becomes(u.launch(repo, "relay", file), "ready")
	equal(u, "the branch", r.Branch, "handoff/"+name)
	equal(u, name+": its status", u.sh(r.Cwd, showStatus), "")
	equal(u, name+": the user's status", u.Run(repo, "git", "status", "--porcelain", "-uall").Stdout, before)
	u.logs(r.ID, "push this branch to origin")
	u.does("stop", r.ID)
}
