package acceptance

import (
	"path/filepath"
	"strings"
)

// tmux runs a command on the bed's own server, which ends with the test.
func (u user) tmux(args ...string) string {
	u.t.Helper()
	if u.Env.Find("tmux") == "" {
		u.t.Skip("tmux is not installed")
	}
	r := u.Run(u.Repo, append([]string{"tmux", "-u", "-f", "/dev/null"}, args...)...)
	if r.Code != 0 {
		u.t.Fatalf("tmux %q gave %+v", args, r)
	}
	if args[0] == "new-session" {
		u.t.Cleanup(func() { u.Run("/", "tmux", "kill-server") })
	}
	return r.Stdout
}

func (u user) paneShows(text string) {
	u.t.Helper()
	u.Until("the pane shows "+text, func() bool {
		return strings.Contains(u.tmux("capture-pane", "-p", "-t", "%0"), text)
	})
}

// pointedAt is the content of the file that a receiver was told to read.
func pointedAt(told string) string {
	_, rest, _ := strings.Cut(told, "[handoff from scout] Read ")
	path, _, _ := strings.Cut(rest, " and acknowledge")
	return contents(path)
}

func writeAndSend(u user) {
	const sections = "## Done\n\n- Parsed the limits\n\n## Remaining\n\n- Enforce the limits\n\n" +
		"## Decisions\n\n- Count by key\n"
	body := u.Write(u.mock("body"), sections)
	written := u.Run(u.Repo, "sh", "-c", `handoff-tui new --format memory --summary "Limits are parsed" <"$0"`, body)
	record := strings.TrimSpace(written.Stdout)
	equal(u, "the record", record, filepath.Join(u.Repo, ".claude/handoff/handoffs/main/0001.md"))
	want := listing{Path: record, Format: "memory", Title: "Limits are parsed", State: "waiting"}
	equal(u, "its listing", u.listed(record), want)
	u.holds(u.does("pickup"), "Enforce the limits", "Count by key")

	id := u.launch(u.Repo, "relay", record)
	u.becomes(id, "ready")
	u.holds(u.logs(id, "result: "), "Next action: Enforce the limits", "Count by key")
	equal(u, "its state", u.listed(record).State, "launched")

	text := contents(record)
	send := func(to string, flags ...string) {
		u.says(0, "sent to", append([]string{"send", record, "--from", "scout", "--to", to}, flags...)...)
	}
	send("file:" + u.mock("file"))
	equal(u, "the file", contents(u.mock("file")), text)
	u.install("pbcopy", `cat >"$HOME/mock/clipboard"`)
	send("clipboard")
	equal(u, "the clipboard", contents(u.mock("clipboard")), text)
	send("session:" + id)
	equal(u, "what the session is to read", pointedAt(u.logs(id, "[handoff from scout]")), text)

	u.tmux("new-session", "-d", "-x", "250", "sh", "-c", `echo listening; exec cat >"$0"`, u.mock("pane"))
	u.paneShows("listening")
	u.Until("the pane runs cat", func() bool {
		return u.tmux("display-message", "-p", "#{pane_current_command}") == "cat\n"
	})
	u.says(1, "--filter", "send", record, "--to", "tmux:%0")
	send("tmux:auto", "--filter", "cat")
	u.Until("the pane has been told", func() bool { return pointedAt(contents(u.mock("pane"))) == text })
}

func sendToClaude(u user) {
	u.Allow()
	u.tmux("new-session", "-d", "-x", "200", "-y", "50", "claude", "--permission-mode", "manual")
	u.paneShows(attached)
	u.says(0, "sent to tmux:%0", "send", u.handoff("release", "permission:sent"), "--to", "tmux:auto")
	u.paneShows("mock/sent") // it has read the file unasked, and now wants to run what that says
	u.paneShows("Do you want to proceed?")
	u.says(1, "dialog", "send", u.handoff("second", "text"), "--to", "tmux:%0")
	equal(u, "the command's run", exists(u.mock("sent")), false)
}
