package contract

import (
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
)

func endings(c cli) {
	const (
		need     = "the name of the staging cluster"
		question = "Should I use the queue or the poller?"
	)
	cases := []struct{ scenario, file, row, detail, needs string }{
		{"fail", "failed/idle", "failed/idle", "the schema file does not exist", ""},
		{"needs", "blocked/blocked", "blocked/idle", need, need},
		{"ask", "blocked/blocked", "blocked/idle", question, question},
		{"plain", "working/idle", "working/idle", "The handoff leaves nothing to change.", ""},
		{"long:20", "done/idle", "done/idle", "the task is complete", ""},
	}
	for _, want := range cases {
		id := c.Start(c.Repo, "ending", want.scenario)
		c.reaches(id, want.file)
		c.await("the detail after "+want.scenario, want.detail, func() string { return c.job(id).Get("detail").Str })
		c.equal("the need after "+want.scenario, c.job(id).Get("needs").Str, want.needs)
		c.listed(id, want.row)
	}
}

func apiErrors(c cli) {
	c.Env = c.Env.With("CLAUDE_CODE_MAX_RETRIES=2")
	refused, overloaded := c.Start(c.Repo, "refused", "error:400"), c.Start(c.Repo, "overloaded", "error:500")
	detail := c.reaches(refused, "failed/idle").Get("detail").Str
	c.equal("the detail", detail, "API Error: 400 scripted invalid_request_error")
	needs := c.reaches(overloaded, "blocked/blocked").Get("needs").Str
	c.begins("the need", needs, "API unavailable — retry · API Error: 500")
	facts := c.recorded(overloaded, "isApiErrorMessage==true").Get("[type,message.model,apiErrorStatus]")
	c.equal("the error's record", facts.Raw, `["assistant","<synthetic>",500]`)
	if attempts := len(c.records(overloaded, `#(querySource=="repl_main_thread")#`).Array()); attempts != 3 {
		c.t.Errorf("the transcript has %d requests, want one and two retries", attempts)
	}
}

func sideWork(c cli) {
	c.Allow("Bash")
	server, parent := c.Start(c.Repo, "server", "bgshell"), c.Start(c.Repo, "parent", "subagent:1")
	c.reaches(server, "done/idle")
	c.listed(server, "done/busy")
	c.await("the shell", "shell local_bash", func() string {
		return c.job(server).Get("fan.0.kind").Str + " " + c.job(server).Get("inFlight.kinds.0").Str
	})

	c.await("the subagent", `["general-purpose","Survey the repo",true]`, func() string {
		meta := strings.TrimPrefix(c.glob("projects/*/"+parent+"*/subagents/agent-*.meta.json"), c.ConfigDir)
		return c.ConfigFile(meta).Get("[agentType,description,finished]").Raw
	})
	if c.glob("projects/*/"+parent+"*/subagents/agent-*.jsonl") == "" {
		c.t.Error("the subagent has no transcript")
	}
	c.listed(parent, "done/idle")
	c.says(0, "stopped", "stop", server)
}

func worktree(c cli) {
	refused := c.Start(c.Repo, "refused", "commit:stray", "--allowedTools", "Bash,Write")
	id := c.Start(c.Repo, "editor", "edit:greeting", "--allowedTools", "Bash,Edit,Write,EnterWorktree")
	path := filepath.Join(c.Repo, ".claude", "worktrees", "greeting")
	job := c.reaches(id, "done/idle")
	c.equal("the worktree", job.Get("worktreePath").Str+" "+job.Get("worktreeBranch").Str, path+" worktree-greeting")
	c.equal("the job's cwd", job.Get("cwd").Str, c.Repo)
	c.equal("the row's cwd", c.row(id).Cwd, path)
	c.equal("the pushed commit", c.Git(c.Remote, "log", "-1", "--format=%s", "worktree-greeting"), "Greet by name")
	transcript := c.glob("projects/*/" + id + "*.jsonl")
	if !strings.HasSuffix(filepath.Dir(transcript), "-proj--claude-worktrees-greeting") {
		c.t.Errorf("the transcript did not move: %s", transcript)
	}
	call := c.recorded(id, `message.content.0.input.description=="Push"`)
	c.equal("the branch of a call", call.Get("gitBranch").Str, "worktree-greeting")
	c.recorded(id, `message.content.0.tool_use_id=="`+call.Get("message.content.0.id").Str+`"`)

	c.reaches(refused, "done/idle")
	if exists(filepath.Join(c.Repo, "stray.txt")) {
		c.t.Error("a session wrote in the main checkout")
	}

	c.Commit(path, "late.txt", "late\n")
	c.says(1, "1 unpushed commit", "rm", id)
	c.Git(path, "push", "-q")
	c.says(0, "removed "+id, "rm", id)
	if branches := c.Git(c.Repo, "branch", "--list", "worktree-*"); exists(path) || branches != "" {
		c.t.Errorf("rm left the worktree or its branch %q", branches)
	}
}

func approvals(c cli) {
	dir := c.linked("linked")
	outside := c.Write(".claude/.runtime/handoff.md", "SCENARIO:text\n")
	stuck := c.Start(dir, "stuck", "Read "+outside)
	c.equal("the need", c.reaches(stuck, "working/blocked").Get("needs").Str, "approve Read: "+outside)
	c.attachToDialog(stuck, "Read file", "Do you want to proceed?", "3. No").Send("3")
	c.recorded(stuck, `toolUseResult=="User rejected tool use"`)
	c.reaches(c.Start(dir, "widened", "Read "+outside, "--add-dir", filepath.Dir(outside)), "done/idle")
	c.says(1, "Added folder not trusted: "+c.Bin, "--bg", "--add-dir", c.Bin, "--", "SCENARIO:text")

	c.Write(".claude/settings.local.json", `{"permissions": {"allow": ["Write", "Bash(git:*)"]}}`)
	c.reaches(c.Start(c.Repo, "in place", "commit:here", "--settings", `{"worktree":{"bgIsolation":"none"}}`), "done/idle")
	c.equal("the pushed commit", c.Git(c.Remote, "log", "-1", "--format=%s", "main"), "Add here")

	id := c.Start(c.Repo, "early", "commit:early", "-w", "early", "--allowedTools", "Write,Bash")
	early := c.reaches(id, "done/idle")
	c.equal("the branch that -w made", early.Get("worktreeBranch").Str, "worktree-early")
}

func shellTool(c cli) {
	c.Allow("Bash(sh:*)")
	c.Script("where", `echo "$PWD $CLAUDECODE $CLAUDE_CODE_SESSION_ID $CLAUDE_JOB_DIR"; exit 3`, "")
	id := c.Start(c.Repo, "shell", "run:where")
	session := c.reaches(id, "done/idle").Get("sessionId").Str
	c.equal("its result", c.recorded(id, `message.content.0.is_error==true`).Get("message.content.0.content").Str,
		"Exit code 3\n"+c.Repo+" 1 "+session+" "+filepath.Join(c.ConfigDir, "jobs", id))

	id, err := c.Launch(c.t.Context(), c.Repo, "mode from settings", "SCENARIO:permission")
	if err != nil {
		c.t.Fatal(err)
	}
	c.listed(id, "blocked/waiting/permission prompt")
	c.attachToDialog(id, "4. No").Send("4")
	c.reaches(id, "working/idle")
}

func handoffJob(c cli) {
	c.Allow("Bash", "Write")
	dir := filepath.Join(c.Home, "linked")
	c.Git(c.Repo, "worktree", "add", "-qb", "docs", dir)
	handoff := c.Write(filepath.Join(dir, ".claude", ".runtime", "handoff.md"), "edit only: `docs/`, README.md\n")
	prompt := "Carry on from " + handoff + "."

	survey := c.Start(dir, "survey", prompt, "--disallowedTools", "Write,Edit")
	c.reaches(survey, "done/idle")
	c.equal("the status after a survey", c.Git(dir, "status", "--porcelain")+c.Git(dir, "log", "--oneline", "main.."), "")

	id := c.Start(dir, "writer", prompt)
	c.reaches(id, "done/idle")
	c.equal("what it pushed", c.Git(c.Remote, "diff", "--name-only", "main", "docs"), "docs/linked.md")
	c.recorded(id, `message.content.0.text%"status: completed*"`)
	var tools []string
	c.records(id, `#(type=="assistant")#.message.content.0.name`).ForEach(func(_, name gjson.Result) bool {
		tools = append(tools, name.Str)
		return true
	})
	c.equal("its calls", strings.Join(tools, " "), "Read Bash Write Bash Bash")
}
