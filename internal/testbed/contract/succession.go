package contract

import (
	"path/filepath"
	"strings"
	"time"
)

const askForHandoff = "Give the handoff as your final answer."

func fork(c cli) {
	id := c.Start(c.Repo, "forked", "text")
	session := c.reaches(id, "done/idle").Get("sessionId").Str
	c.recorded(id, `subtype=="turn_duration"`)
	forkOf := func(session string) []string {
		return []string{
			"-p", "--resume=" + session, "--fork-session", "--no-session-persistence", "--tools=", "--strict-mcp-config",
			`--settings={"disableAllHooks":true}`, "--", askForHandoff,
		}
	}
	c.says(0, "1. Go on with SCENARIO:text", forkOf(session)...)
	transcripts, _ := filepath.Glob(filepath.Join(c.ConfigDir, "projects", "*", "*.jsonl"))
	if len(transcripts) != 1 || strings.Contains(contents(transcripts[0]), askForHandoff) {
		c.t.Errorf("the fork has left a trace in %q", transcripts)
	}
	c.listed(id, "done/idle")

	c.says(1, "No conversation found", forkOf("00000000-0000-4000-8000-000000000000")...)
	c.Env = c.Env.With("CLAUDE_CODE_MAX_RETRIES=0")
	c.LimitUntil(time.Now().Add(time.Hour))
	c.says(1, "API Error", forkOf(session)...)
}

// inheritance is what a successor's launch and the end of a session's commands rely on.
func inheritance(c cli) {
	c.Script("job", `echo "$CLAUDE_JOB_DIR" >"$HOME/job"`, "")
	id := c.Start(c.Repo, "flagged", "run:job", "--model", "sonnet", "--allowedTools", "Bash", "Read")
	flags := strings.Join(strings.Fields(c.reaches(id, "done/idle").Get("respawnFlags").Raw), "")
	for _, want := range []string{`"--model","sonnet"`, `"--permission-mode","manual"`, `"--allowedTools","Bash","Read"`} {
		if !strings.Contains(flags, want) {
			c.t.Errorf("the job's flags lack %s: %s", want, flags)
		}
	}
	c.equal("a command's job", contents(filepath.Join(c.Home, "job")), filepath.Join(c.ConfigDir, "jobs", id)+"\n")
	c.equal("the model", c.recorded(id, `attachment.type=="model"`).Get("attachment.identity.modelId").Str,
		"claude-sonnet-5-6")
}
