package contract

import (
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/standin/script"
	"handoff-tui/internal/testbed"
)

func feature(c cli) {
	c.Allow("Bash", "Edit", "Write")
	dir := c.linked("paging")
	id := c.Start(dir, "builder", "feature:paging:go")

	const todos = `fan.#(kind=="todo")#`
	c.await("the finished tasks", "[0,0]", func() string { return c.job(id).Get(todos + ".doneAt").Raw })
	c.equal("the tasks", c.job(id).Get(todos+".label").Raw, `["Write the function","Test it","Push the branch"]`)
	session := c.job(id).Get("sessionId").Str
	c.await(
		"the last task",
		"in_progress",
		func() string { return c.ConfigFile("tasks", session, "3.json").Get("status").Str },
	)
	c.equal("the uncommitted files", c.Git(dir, "status", "--porcelain"), "?? paging.sh\n?? paging.txt\n?? paging_test.sh")

	c.Open("go")
	c.recorded(id, `message.content.0.text%"## What changed*"`)
	c.reaches(id, "done/idle")
	c.equal("the pushed commit", c.Git(c.Remote, "log", "--format=%s", "main..paging"), "Add paging")
	failures := c.records(id, `#(message.content.0.is_error==true)#.message.content.0.content`).Raw
	c.equal("the failed calls", failures, `["Exit code 1\nFAIL: pages 21 10 is 2, want 3"]`)

	replyIDs := c.records(id, `#(message.content.0.name=="TaskCreate")#.message.id`).Array()
	if len(replyIDs) != 3 || replyIDs[0].Str != replyIDs[2].Str {
		c.t.Errorf("parallel calls are in the replies %v, want three records of one reply", replyIDs)
	}
	if c.glob("projects/*/"+id+"*/subagents/agent-*.jsonl") == "" {
		c.t.Error("the subagent has no transcript")
	}
	c.equal("the compactions", c.records(id, `#(subtype=="compact_boundary")#.compactMetadata.trigger`).Raw, `["auto"]`)
	sizes := c.recorded(id, `subtype=="compact_boundary"`).Get("compactMetadata")
	if sizes.Get("preTokens").Int() < script.CompactAt || sizes.Get("postTokens").Int() > script.CompactAt/10 {
		c.t.Errorf("the compaction's sizes are %s", sizes.Get("[preTokens,postTokens]").Raw)
	}
	c.equal("the summary's type and isMeta", c.recorded(id, "isCompactSummary==true").Get("[type,isMeta]").Raw, `["user"]`)
	c.equal(
		"the model",
		c.recorded(id, `attachment.type=="model"`).Get("attachment.identity.modelId").Str,
		"claude-opus-5-6",
	)
}

// send types a line into a session's input box.
func send(term *testbed.Terminal, line string) {
	typeIn(term, line, "❯\u00a0"+line)
	term.Send(enter)
}

func usageLimit(c cli) {
	c.Subscribe()
	reset := time.Now().Add(time.Hour)
	c.LimitUntil(reset)
	id := c.Start(c.Repo, "limited", "limit")
	job := c.reaches(id, "blocked/blocked")
	c.listed(id, "blocked/idle")
	c.equal("the need", job.Get("needs").Str, "rate limited — wait and retry · "+job.Get("detail").Str)
	c.begins("the detail", job.Get("detail").Str, "You've hit your 5-hour limit · resets ")
	facts := c.recorded(id, "quotaLimits").Get("[error,apiError,quotaLimits.rateLimitType,quotaLimits.resetsAt]")
	c.equal("the record", facts.Raw, fmt.Sprintf(`["rate_limit","usage_limit_reached","five_hour",%d]`, reset.Unix()))
	c.equal("the requests", c.records(id, `#(type=="api-request")#|#`).Raw, "1")
	c.equal("the ended turns", c.records(id, `#(subtype=="turn_duration")#|#`).Raw, "0")

	c.LimitUntil(time.Now())
	send(c.attach(id, footer), "Go on.")
	c.reaches(id, "done/idle")
}

func waits(c cli) {
	c.Allow("Bash", "Monitor")
	watcher := c.Start(c.Repo, "watcher", "monitor:suite")
	sleeper := c.Start(c.Repo, "sleeper", "wake")
	pending := func(id, want string) {
		c.t.Helper()
		c.await("what "+id+" waits for", want, func() string { return c.job(id).Get("inFlight.kinds|@ugly").Raw })
	}
	c.reaches(watcher, "working/idle")
	pending(watcher, `["monitor"]`)
	c.equal("the monitor", c.job(watcher).Get("fan.0.[kind,label]").Raw, `["monitor","the test suite"]`)
	c.listed(watcher, "working/busy")
	c.Open("suite")
	c.reaches(watcher, "done/idle")
	pending(watcher, `[]`)

	c.reaches(sleeper, "done/idle")
	pending(sleeper, `["session_cron"]`)
	c.listed(sleeper, "working/idle")
}

func polling(c cli) {
	c.Allow("Bash")
	id := c.Start(c.Repo, "poller", "poll:built")
	c.Until(
		"it has polled twice",
		func() bool { return c.records(id, `#(toolUseResult.stdout=="pending")#|#`).Int() >= 2 },
	)

	send(c.attach(id, footer), "Is it slow?")
	c.recorded(id, `operation=="enqueue"`)
	c.recorded(id, `reason=="absorbed_mid_turn"`)
	absorbed := c.recorded(id, `attachment.type=="queued_command"`).Get("attachment.[prompt,origin.kind]")
	c.equal("the message in mid-turn", absorbed.Raw, `["Is it slow?","human"]`)
	c.Open("built")
	c.reaches(id, "done/idle")
}

func slashCommands(c cli) {
	id := c.Start(c.Repo, "asker", "needs")
	c.reaches(id, "blocked/blocked")
	term := c.attach(id, footer)
	send(term, "/effort high")
	records := []gjson.Result{
		c.recorded(id, `message.content%"<command-name>/effort</command-name>*"`),
		c.recorded(id, `message.content%"<local-command-stdout>Set effort level to high*"`),
	}
	send(term, "/compact")
	records = append(records,
		c.recorded(id, "isCompactSummary==true"),
		c.recorded(id, `message.content%"<local-command-stdout>*Compacted*"`),
	)
	for _, record := range records {
		c.equal("the type, isMeta and origin of a command's record", record.Get("[type,isMeta,origin]").Raw, `["user"]`)
	}
	c.equal("the trigger", c.recorded(id, `subtype=="compact_boundary"`).Get("compactMetadata.trigger").Str, "manual")
	c.equal("the ended turns", c.records(id, `#(subtype=="turn_duration")#|#`).Raw, "1")
	c.listed(id, "blocked/idle")
}
