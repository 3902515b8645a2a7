package contract

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"handoff-tui/internal/proc"
	"handoff-tui/internal/standin"
)

func launch(c cli) {
	c.says(0, standin.Version+" (Claude Code)", "--version")
	c.says(0, "[]", "agents", "--json", "--all")

	const prompt = "---\nhop: 1\n---\nSCENARIO:gate:go"
	r := c.claude("--bg", "--name=first try", "--model", "sonnet", "--permission-mode", "manual", "--", prompt)
	words := strings.Split(strings.Split(r.Stdout, "\n")[0], " · ")
	if r.Code != 0 || len(words) != 3 || words[0] != "backgrounded" || len(words[1]) != 8 || words[2] != "first try" {
		c.t.Fatalf("the launch gave %+v", r)
	}
	c.equal("stderr of a cold start", r.Stderr, "Starting background service…\n")
	id := words[1]
	c.listed(id, "working/busy")

	job, pid := c.reaches(id, "working/active"), c.WorkerPID(id)
	session, hosted := c.ConfigFile("sessions", strconv.Itoa(pid)+".json"), c.roster("workers."+id)
	info, _ := proc.Inspect(pid)
	c.equal("the job's name", job.Get("name").Str, "first try")
	c.equal("its intent", job.Get("intent").Str, prompt)
	c.equal("its cwd", job.Get("cwd").Str, c.Repo)
	c.equal("the start of its session id", job.Get("sessionId").Str[:8], id)
	c.equal("the session's kind and job", session.Get("kind").Str+" "+session.Get("jobId").Str, "bg "+id)
	c.equal("its procStart", session.Get("procStart").Str, info.Start)
	c.equal("the roster's attempt", hosted.Get("attempt").Raw, "1")
	replPID := func() string { return c.roster("workers." + id + ".replPid").Raw }
	c.await("the roster's replPid", strconv.Itoa(pid), replPID)
	c.equal("its supervisor", c.roster("supervisorPid").Raw, strconv.Itoa(c.DaemonPID()))
	c.equal("the socket", c.connect(), "ok")

	c.Open("go")
	job = c.reaches(id, "done/idle")
	c.listed(id, "done/idle")
	c.equal("the result", job.Get("output.result").Str, "gate go opened")
	c.equal("linkScanPath", job.Get("linkScanPath").Str, c.glob("projects/*/"+id+"*.jsonl"))
	c.equal("the prompt's record", c.recorded(id, `type=="user"`).Get("message.content").Str, prompt)
	c.recorded(id, `subtype=="turn_duration"`)
	reply := c.recorded(id, `type=="assistant"`)
	facts := reply.Get("[message.content.0.text,message.stop_reason,message.usage.cache_read_input_tokens,gitBranch]")
	c.equal("the reply", facts.Raw, `["Done.\n\nresult: gate go opened","end_turn",20000,"main"]`)
	c.equal("the model", reply.Get("message.model").Str, "claude-sonnet-5-6")

	var recording string
	c.Until("the recording shows the reply", func() bool {
		recording = c.claude("logs", id).Stdout
		return strings.Contains(recording, "opened")
	})
	if !strings.Contains(recording, "\x1b[2J") || strings.Contains(recording, "\n") {
		c.t.Errorf("the recording is not that of a fullscreen UI: %q", recording)
	}
}

func badLaunches(c cli) {
	elsewhere := filepath.Dir(c.Write(filepath.Join(c.Home, "elsewhere", "file"), ""))
	r := c.Run(elsewhere, "claude", "--bg", "--", "SCENARIO:text")
	if r.Code != 1 || !strings.HasPrefix(r.Stderr, "Workspace not trusted. Run `claude` in "+elsewhere) {
		c.t.Errorf("a launch in an untrusted folder gave %+v", r)
	}
	c.says(1, "requires accepting the disclaimer", "--bg", "--permission-mode", "bypassPermissions", "--", "SCENARIO:text")

	failure := func(flags ...string) string {
		return c.reaches(c.Start(c.Repo, "misspelt", "text", flags...), "failed/idle").Get("detail").Str
	}
	const (
		badFlag = "exit 1 before init — error: unknown option '--no-such-flag'"
		badMode = "exit 1 before init — error: option '--permission-mode <mode>' argument 'nonsense' is invalid. " +
			"Allowed choices are acceptEdits, auto, bypassPermissions, manual, dontAsk, plan."
	)
	c.equal("the detail", failure("--no-such-flag"), badFlag)
	c.equal("the detail", failure("--permission-mode", "nonsense"), badMode)
	c.says(0, "(idle — send a prompt to start)", "--bg", "--allowedTools", "Bash", "SCENARIO:text")
}

func noLogin(c cli) {
	c.Env = c.Env.Without("ANTHROPIC_API_KEY")
	id := c.Start(c.Repo, "anonymous", "text")
	c.reaches(id, "blocked/blocked")
	if needs := c.job(id).Get("needs").Str; !strings.HasPrefix(needs, "login required — run /login") {
		c.t.Errorf("it needs %q", needs)
	}
}

func stopResumeRemove(c cli) {
	c.Script("first", "true", "needs input: a name")
	c.Write(filepath.Join(c.Home, "mock", "first.next"), "result: named")
	c.Allow("Bash")
	busy, asking := c.generating("busy", "hang"), c.Start(c.Repo, "asking", "run:first")

	c.says(0, "stopped "+busy, "stop", busy)
	c.reaches(busy, "stopped/idle")
	c.listed(busy, "stopped")
	c.equal("its row without --all", c.row(busy).ID, "")
	c.Until("the daemon has let go of its screen", func() bool { return c.claude("logs", busy).Code != 0 })
	c.says(1, "session not found", "logs", busy)
	c.says(0, "removed "+busy, "rm", busy)
	c.says(1, "No session matching", "rm", busy)
	if _, err := os.Stat(filepath.Join(c.ConfigDir, "jobs", busy)); err == nil {
		c.t.Error("rm left the job's folder")
	}

	session := c.reaches(asking, "blocked/blocked").Get("sessionId").Str
	r := c.claude("--bg", "--resume", session, "--", "SCENARIO:text")
	if r.Code != 0 || strings.HasPrefix(r.Stdout, "backgrounded · "+asking) {
		c.t.Errorf("resuming a live session gave %+v, want a copy", r)
	}
	c.says(0, "stopped", "stop", asking)
	c.listed(asking, "stopped")
	// The real stop returns early, and a resume that comes too soon after it starts a copy.
	c.Until("the roster drops it", func() bool { return !c.roster("workers." + asking).Exists() })
	c.says(0, "backgrounded · "+asking+" · asking", "--bg", "--resume", session, "--", "Call it blue.")
	c.equal("the result", c.reaches(asking, "done/idle").Get("output.result").Str, "named")
	c.recorded(asking, `message.content=="Call it blue."`)
	c.says(0, "stopped", "stop", asking)
	c.listed(asking, "done")
}
