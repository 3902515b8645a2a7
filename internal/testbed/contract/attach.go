package contract

import (
	"strings"
	"syscall"
	"time"

	"handoff-tui/internal/testbed"
)

const (
	ctrlZ      = "\x1a"
	esc        = "\x1b"
	agentTitle = "\x1b]0;claude agents\a"
	footer     = "manual mode on"
)

func (c cli) attach(id string, shows ...string) *testbed.Terminal {
	c.t.Helper()
	term := c.Terminal(c.Repo, 120, 40, "claude", "attach", id)
	term.Wait(shows...)
	return term
}

// keyGuard is how long the real CLI ignores keys after it has opened a dialog. Nothing shows when that time is over.
const keyGuard = 200 * time.Millisecond

// awaitDialog waits until a dialog is on the screen and takes keys.
func awaitDialog(term *testbed.Terminal, shows ...string) {
	term.Wait(shows...)
	time.Sleep(keyGuard)
}

// attachToDialog attaches to a session, and waits until its dialog takes keys.
func (c cli) attachToDialog(id string, shows ...string) *testbed.Terminal {
	c.t.Helper()
	term := c.attach(id)
	awaitDialog(term, shows...)
	return term
}

func (c cli) exits(term *testbed.Terminal) {
	c.t.Helper()
	if code := term.Exit(); code != 0 {
		c.t.Errorf("it exited with %d:\n%s", code, term.Screen())
	}
}

func altScreenOn(term *testbed.Terminal) bool {
	raw := term.Raw()
	return strings.LastIndex(raw, "\x1b[?1049h") > strings.LastIndex(raw, "\x1b[?1049l")
}

func leaving(c cli) {
	id := c.Start(c.Repo, "visited", "text")
	c.reaches(id, "done/idle")
	c.says(1, "No session matching", "attach", "deadbeef")
	c.says(1, "requires an interactive terminal", "agents")

	term := c.attach(id, "result: the task is complete", footer)
	for _, mode := range []string{"1049", "1000", "1002", "1003", "1004", "1006", "2004", "2031"} {
		c.Until("mode "+mode+" is set", func() bool { return strings.Contains(term.Raw(), "\x1b[?"+mode+"h") })
	}
	term.Resize(150, 30)
	term.Wait(strings.Repeat("─", 150))
	term.Send(ctrlZ)
	c.exits(term)
	if altScreenOn(term) {
		c.t.Error("Ctrl+Z left the alternate screen on")
	}

	for _, keys := range []string{"\x1b[D", "\x03\x03"} {
		term = c.attach(id, footer)
		term.Send(keys)
		c.Until("the agent view opens", func() bool { return strings.Contains(term.Raw(), agentTitle) })
		term.WaitFunc("it lists the session", func(screen string) bool {
			return strings.Contains(screen, "visited") && !strings.Contains(screen, footer)
		})
		term.Send(esc)
		c.exits(term)
	}

	term = c.attach(id, footer)
	if err := syscall.Kill(term.PID(), syscall.SIGTERM); err != nil {
		c.t.Fatal(err)
	}
	term.Exit()
	if altScreenOn(term) {
		c.t.Error("SIGTERM left the alternate screen on")
	}

	term = c.attach(id, footer)
	c.says(0, "stopped", "stop", id)
	c.exits(term)
	term.Wait("Session " + id + " has exited")
	c.attach(id, "result: the task is complete", footer)
	c.listed(id, "done/idle")
}

func approveAndDeny(c cli) {
	yes, no := c.Start(c.Repo, "yes", "permission:yes"), c.Start(c.Repo, "no", "permission:no")
	c.equal("the need", c.reaches(yes, "working/blocked").Get("needs").Str, "approve Bash: touch "+c.mock("yes"))
	c.listed(yes, "blocked/waiting/permission prompt")
	c.recorded(yes, `message.content.0.name=="Bash"`)

	c.attach(
		yes,
		"Bash command",
		"Do you want to proceed?",
		"❯ 1. Yes",
		"tab to amend · esc to cancel",
		" yes ─",
	).Send(
		"1",
	)
	c.reaches(yes, "done/idle")

	c.attachToDialog(no, "Do you want to proceed?").Send(esc)
	c.equal("the need after Esc", c.reaches(no, "working/idle").Get("needs").Str, "")
	c.recorded(no, `toolUseResult=="User rejected tool use"`)
	c.recorded(no, `message.content.0.text=="[Request interrupted by user for tool use]"`)
	if !exists(c.mock("yes")) || exists(c.mock("no")) {
		c.t.Errorf("the approved command ran: %t; the denied one ran: %t", exists(c.mock("yes")), exists(c.mock("no")))
	}
}

func questionAndPaste(c cli) {
	id := c.Start(c.Repo, "curious", "question")
	job := c.reaches(id, "working/blocked")
	c.equal("the need", job.Get("needs").Str, "answer: Which database should the service use? (Postgres · SQLite)")
	c.equal("the second option", job.Get("block.questions.0.options.1.label").Str, "SQLite")
	c.listed(id, "blocked/waiting/input needed")

	term := c.attachToDialog(
		id,
		"Ask · Database",
		"❯ 1. Postgres",
		"2. SQLite",
		"3. Type something else",
		"enter to select",
	)
	term.Send("2")
	c.reaches(id, "done/idle")
	c.recorded(id, `message.content.0.content%"*=\"SQLite\"*"`)

	term.Wait("Thanks.", footer)
	term.Send("\x1b[200~first line\nSCENARIO:needs\x1b[201~")
	term.Wait("first line")
	term.Send("\r")
	c.reaches(id, "blocked/blocked")
	c.recorded(id, `message.content=="first line\nSCENARIO:needs"`)

	term.Wait("needs input:")
	term.Send("blue")
	term.Wait("blue")
	term.Send("\r")
	c.reaches(id, "done/idle")
	c.recorded(id, `message.content=="blue"`)
}
