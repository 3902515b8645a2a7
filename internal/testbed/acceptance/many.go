package acceptance

import "strings"

// apart is a gate that a.txt and b.txt each pass alone.
const apart = "! ls a.txt b.txt"

// ready launches a successor for each name, which commits NAME.txt, and gives their ids once all have finished.
func (u user) ready(repo string, names ...string) []string {
	u.t.Helper()
	var ids []string
	for _, name := range names {
		ids = append(ids, u.launch(repo, "relay", "--name", "add-"+name, "--task", "SCENARIO:commit:"+name))
	}
	for _, id := range ids {
		u.becomes(id, "ready")
	}
	return ids
}

func (u user) filesOnMain(remote string) string { return u.sh(remote, "git ls-tree --name-only main") }

func landManyByCommand(u user) {
	other, otherRemote := u.addRepo("other")
	u.Commit(u.Repo, ".handoff-tui.toml", `gates = ["`+apart+`"]`+"\n")
	u.Git(u.Repo, "push", "-q")
	u.says(0, "nothing to land", "land", "--ready")
	ids, elsewhere := u.ready(u.Repo, "a", "b", "c"), u.ready(other, "d")[0]

	before := u.filesOnMain(u.Remote)
	u.holds(u.says(1, "is left out: no gate is known", "land", "--ready", "--dry-run"), "Run the gate: "+apart)
	u.holds(u.says(1, "pass --yes", "land", "--ready"), "gate: "+apart, "add-c")
	u.says(1, `no session has the id or name "typo"`, "land", ids[0], "typo", "--yes")
	u.says(64, "--ready", "land", ids[0], "--ready")
	equal(u, "the base before any yes", u.filesOnMain(u.Remote), before)

	r := u.in(u.Home, "land", "--ready", "--yes")
	equal(u, "the exit code", r.Code, 1)
	u.holds(r.Stdout, "landed "+ids[0]+" in main as ", "landed "+ids[2]+" in main as ")
	u.holds(r.Stderr, "handoff-tui fix "+ids[1], "2 landed, 1 failed, 1 left out\n")
	equal(u, "the verdict after a red gate", u.row(ids[1]).Verdict, "blocked")
	u.holds(u.filesOnMain(u.Remote), "a.txt c.txt")

	u.says(0, "Remove the row of add-c", "cleanup", "--landed", "--dry-run")
	u.says(0, "2 cleaned up\n", "cleanup", "--landed", "--yes")
	u.says(0, "2 stopped\n", "stop", "add-b", elsewhere)
	u.says(0, "2 landed\n", "land", "add-b", elsewhere, "--gate", "true", "--yes")
	u.holds(u.filesOnMain(otherRemote), "d.txt")
	u.does("cleanup", "add-b", "add-d", "--yes")
	equal(u, "the rows", len(u.rows()), 0)
}

func landManyByKeys(u user) {
	for _, name := range []string{"a", "b", "c"} {
		u.handoff("add-"+name, "commit:"+name)
	}
	term := u.dashboard()
	term.Send("2")
	term.WaitFunc("three handoffs wait", func(screen string) bool { return strings.Count(screen, "◇ waiting") == 3 })
	term.Send("M\r")
	term.Wait("Launch 3 of 3", "handoff/add-b")
	term.Send("\r")
	term.Wait("3 launched")
	term.Send("\r")
	term.Wait("3 ready")

	for _, name := range []string{"add-a", "add-b", "add-c"} {
		term.Send("/\x15" + name + "\rm") // Ctrl+U empties the filter
	}
	term.Wait("3 marked, 2 hidden")
	term.Send("L")
	term.Wait("Land 0 of 3", "no gate is known")
	term.Send("g" + apart + "\r")
	term.Wait("Land 3 of 3", "$ "+apart, "add-a  1 commit", "add-b  1 commit")
	term.Send("\r")
	term.Wait("2 landed, 1 failed")
	showsRow(term, "add-b", "blocked: the gate")
	term.Send("x")
	term.Wait("Clean up 2 of 2")
	term.Send("\r")
	term.Wait("2 cleaned up")
	u.holds(u.filesOnMain(u.Remote), "a.txt c.txt")
	equal(u, "the rows", len(u.rows()), 1)
	equal(u, "the verdict after a red gate", u.row("add-b").Verdict, "blocked")
}

func partOfAName(u user) {
	for _, name := range []string{"login-2", "fix-login", "other"} {
		u.becomes(u.Start(u.Repo, name, "text"), "done")
		u.does("stop", name)
	}
	for _, command := range [][]string{{"logs"}, {"cleanup", "--yes"}, {"stop", "other"}, {"relay", "--from"}} {
		u.says(1, "give a whole name, such as fix-login, login-2\n", append(command, "Login")...)
	}
	u.says(1, "`handoff-tui status` lists them", "logs", "signup")
	equal(u, "the rows", len(u.rows()), 3)

	u.becomes(u.launch(u.Repo, "relay", "--task", "SCENARIO:text", "--name", "login"), "done")
	u.does("cleanup", "login", "--yes")
	u.says(1, "it was cleaned up", "cleanup", "login", "--yes")
	u.says(1, "give a whole name, such as login\n", "restore", "log")
}
