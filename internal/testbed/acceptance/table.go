package acceptance

import (
	"strings"
)

func tasksAndResult(u user) {
	id := u.launch(u.Repo, "relay", u.handoff("limits", "feature:limits:review"))
	working := u.sees(id, "a task is done", func(r row) bool { return r.Tasks.Done > 0 })
	equal(u, "its result in mid-turn", working.Result, "")
	u.Open("review")
	finished := u.becomes(id, "ready")
	u.holds(u.logs(id, "result: "), "result: "+finished.Result+"\n")
	equal(u, "the tasks done", finished.Tasks.Done, working.Tasks.Total)
	equal(u, "a share of its context is known", finished.ContextPercent > 0, true)
}

// ownRow waits until the one interactive session has a verdict.
func (u user) ownRow(verdict string) (r row) {
	u.t.Helper()
	u.Until("the interactive session is "+verdict, func() bool {
		status := decode[struct{ Interactive []row }](u, u.does("status", "--json"))
		if len(status.Interactive) == 1 {
			r = status.Interactive[0]
		}
		return r.Verdict == verdict
	})
	return r
}

func ownSession(u user) {
	u.Allow()
	u.tmux("new-session", "-d", "-x", "200", "-y", "50", "claude", "--permission-mode", "manual")
	u.paneShows(attached)
	own := u.ownRow("idle")
	equal(u, "the successors", len(u.rows()), 0)
	for _, command := range [][]string{{"reply", own.ID, "hello"}, {"stop", own.ID}, {"cleanup", own.ID}} {
		u.says(1, "only watched", command...)
	}

	u.does("send", u.handoff("release", "permission:sent"), "--to", "tmux:auto")
	u.Until("its row names the call", func() bool { return strings.Contains(u.ownRow("needs-you").Reason, "mock/sent") })
	u.logs(own.ID, "mock/sent")

	u.tmux("new-window", program)
	client := u.Terminal(u.Repo, 120, 30, "tmux", "-u", "attach-session")
	client.Wait("Your own sessions", "needs you")
	client.Send("\r")
	client.Wait("Do you want to proceed?")
	equal(u, "the command's run", exists(u.mock("sent")), false)
}
