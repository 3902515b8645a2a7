package contract

import (
	"errors"
	"net"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// connect says how the control socket takes a connection: ok, refused or absent.
func (c cli) connect() string {
	conn, err := net.Dial("unix", c.Socket())
	switch {
	case errors.Is(err, syscall.ECONNREFUSED):
		return "refused"
	case errors.Is(err, syscall.ENOENT):
		return "absent"
	case err == nil:
		err = conn.Close()
	}
	if err != nil {
		return err.Error()
	}
	return "ok"
}

func (c cli) locked() string {
	return strconv.FormatBool(exists(filepath.Join(c.ConfigDir, "daemon.lock")))
}

// openAgents runs the agent view until its daemon answers.
func (c cli) openAgents() {
	c.t.Helper()
	view := c.Terminal(c.Repo, 120, 40, "claude", "agents")
	c.await("the socket", "ok", c.connect)
	c.Until("the view has its title", func() bool { return strings.Contains(view.Raw(), agentTitle) })
}

func adoption(c cli) {
	id := c.generating("orphan", "gate:go")
	worker, daemon := c.WorkerPID(id), c.DaemonPID()
	c.kill(daemon)
	c.await("the socket", "refused", c.connect)
	c.equal("the lock's presence after a crash", c.locked(), "true")
	c.listed(id, "working/busy")
	c.says(1, "ECONNREFUSED", "logs", id)

	c.openAgents()
	supervisor := func() string { return c.roster("supervisorPid").Raw }
	c.await("the roster's supervisor", strconv.Itoa(c.DaemonPID()), supervisor)
	c.Until("its log can be read again", func() bool { return c.claude("logs", id).Code == 0 })
	c.Open("go")
	c.reaches(id, "done/idle")
	if c.DaemonPID() == daemon || c.WorkerPID(id) != worker {
		c.t.Errorf("daemon %d and worker %d became %d and %d", daemon, worker, c.DaemonPID(), c.WorkerPID(id))
	}
}

func powerCut(c cli) {
	id, asking := c.generating("victim", "gate:go"), c.Start(c.Repo, "asking", "ask")
	c.reaches(asking, "blocked/blocked")
	if err := c.Kill(); err != nil {
		c.t.Fatal(err)
	}
	c.listed(id, "failed")
	c.listed(asking, "blocked")
	c.reaches(id, "working/active")

	c.openAgents()
	session := c.reaches(id, "failed/idle").Get("sessionId").Str
	c.Open("go")
	c.says(0, "backgrounded · "+id, "--bg", "--resume", session, "--", "Carry on.")
	c.equal("the result", c.reaches(id, "done/idle").Get("output.result").Str, "gate go opened")
}

// killedAfterInit kills the worker of a busy session. The daemon gives up on one that it has not yet heard from, and no
// file says when it has, so another is started for each that was killed too soon.
func (c cli) killedAfterInit(name, scenario string) (id string, pid int) {
	c.t.Helper()
	const mostTries = 8
	for range mostTries {
		id = c.generating(name, scenario)
		c.listed(id, "working/busy")
		pid = c.WorkerPID(id)
		c.kill(pid)
		var detail string
		c.Until("the daemon has seen the kill", func() bool {
			detail = c.job(id).Get("detail").Str
			return strings.HasPrefix(detail, "SIGKILL")
		})
		if !strings.Contains(detail, "before init") {
			break
		}
	}
	return id, pid
}

func workerRestart(c cli) {
	id, first := c.killedAfterInit("phoenix", "gate:go")
	c.equal("the detail", c.reaches(id, "crashed/idle").Get("detail").Str, "SIGKILL (137); respawning")
	c.Open("go")
	c.reaches(id, "done/idle")
	c.equal("the attempt", c.roster("workers."+id+".attempt").Raw, "2")
	order := c.recorded(id, `message.content.0.text%"Continue from where you left off*"`)
	c.equal("isMeta of the order to continue", order.Get("isMeta").Raw, "true")
	if c.WorkerPID(id) == first {
		c.t.Error("the worker kept its pid")
	}
}

func idleExit(c cli) {
	kept := c.generating("kept", "hang")
	c.says(0, "stopped", "daemon", "stop", "--any", "--keep-workers")
	c.await("the socket", "absent", c.connect)
	c.await("the lock's presence after a stop", "false", c.locked)
	c.listed(kept, "working/busy")

	second := c.generating("second", "hang")
	c.says(0, "stopped", "daemon", "stop", "--any")
	c.listed(kept, "stopped")
	c.listed(second, "stopped")

	last := c.generating("last", "hang")
	c.says(0, "stopped", "stop", last)
	c.equal("the socket just after the last stop", c.connect(), "ok")
	c.await("the socket", "absent", c.connect)
	c.await("the lock's presence after the idle exit", "false", c.locked)
}
