package hop

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/agent/claude"
	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
	"handoff-tui/monitor"
	"handoff-tui/monitor/workspace"
	"handoff-tui/relay"
)

const key = "0a1b2c3d"

// fileAgent has one transcript, in Claude Code's form.
type fileAgent struct {
	*claude.Backend
	path string
}

func (a fileAgent) Transcript(*agent.Session) string { return a.path }

func rowWith(t *testing.T, records ...string) *monitor.Row {
	path := filepath.Join(t.TempDir(), "log.jsonl")
	if err := os.WriteFile(path, []byte(strings.Join(records, "\n")+"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	return &monitor.Row{
		Session: &agent.Session{Backend: fileAgent{new(claude.Backend), path}},
		Record:  &ledger.Record{Key: "launch"},
	}
}

func typed(text string) string { return fmt.Sprintf(`{"type":"user","message":{"content":%q}}`, text) }

func inMidTurn(text string) string {
	return fmt.Sprintf(`{"type":"attachment","attachment":{"type":"queued_command","prompt":%q}}`, text)
}

func reply(id string, context int, stop, block string) string {
	const form = `{"type":"assistant","message":{"id":%q,"model":"m","stop_reason":%q,"usage":{"input_tokens":%d},` +
		`"content":[%s]}}`
	return fmt.Sprintf(form, id, stop, context, block)
}

func answers(text string) string {
	return reply(text, 1, "end_turn", fmt.Sprintf(`{"type":"text","text":%q}`, text))
}

func calls(tool string, context int) string {
	return reply(fmt.Sprint(tool, context), context, "tool_use", fmt.Sprintf(`{"type":"tool_use","name":%q}`, tool))
}

func TestWhatHasBecomeOfTheRequest(t *testing.T) {
	const handoff, nothingLeft = "## Next actions\n\n1. Add the test.", "## Next actions\n\nNone."
	const finished = "All done.\n\nresult: limits"
	ask, work := requestMarker(key)+" Hand off.", calls("Bash", 5)
	for name, c := range map[string]struct {
		log             []string
		result          string
		answer, message string
	}{
		"a handoff":             {log: []string{inMidTurn(ask), answers(handoff)}, answer: handoff, message: goOn},
		"one taken as a result": {[]string{inMidTurn(ask), answers(handoff)}, "x", handoff, goOn},
		"plain words":           {[]string{inMidTurn(ask), answers("Half is done.")}, "", "Half is done.", goOn},
		"a report instead":      {[]string{inMidTurn(ask), work, answers(finished)}, "limits", finished, ""},
		"nothing remains":       {[]string{inMidTurn(ask), answers(nothingLeft)}, "", nothingLeft, report},
		"it had just finished":  {[]string{answers(finished), typed(ask), answers(handoff)}, "", handoff, endAgain},
		"it never arrived":      {[]string{answers(finished)}, "limits", "", ""},
		"it died":               {[]string{inMidTurn(ask), work}, "", "", goOn},
		"it tidied up":          {[]string{inMidTurn(ask), answers(handoff), work, answers("Bye.")}, "", handoff, goOn},
		"it worked on": {
			[]string{inMidTurn(ask), answers(handoff), typed("More."), work, work, work, work, answers("Half.")},
			"", "Half.", goOn,
		},
	} {
		r := rowWith(t, append([]string{typed("Go."), calls("Bash", 1)}, c.log...)...)
		r.Session.Result = c.result
		log := readLog(r, key)
		if message := messageAfter(r, log); log.answer != c.answer || message != c.message {
			t.Errorf("%s: the answer is %q, and the session would be told %q", name, log.answer, message)
		}
	}
}

func TestOnlyTheUsersWordsTravel(t *testing.T) {
	log := readLog(rowWith(t,
		typed("Read /work/launch.md"), calls("Read", 20_000), calls("Bash", 31_000), calls("Bash", 90_000),
		inMidTurn("Use tabs."), typed(relay.AskForResult), typed(resumeMarker("earlier")+goOn),
		typed("<command-name>/effort</command-name>"), typed("<task-notification></task-notification>"),
		typed("Be brief."), inMidTurn(requestMarker(key)),
	), key)
	if !slices.Equal(log.said, []string{"Use tabs.", "Be brief."}) || log.began != 31_000 {
		t.Errorf("it began at %d, and was told %q", log.began, log.said)
	}
}

func TestAReplyThatNeverArrivedTravelsInItsPlace(t *testing.T) {
	at := func(second int, record string) string {
		return fmt.Sprintf(`{"timestamp":"2027-01-04T15:00:%02dZ",%s`, second, record[1:])
	}
	queue := func(operation, text string) string {
		return fmt.Sprintf(`{"type":"queue-operation","operation":%q,"content":%q}`, operation, text)
	}
	log := readLog(rowWith(t,
		at(1, queue("enqueue", "tabs")), at(2, queue("enqueue", "<pasted_content>\nA\nB \n</pasted_content>")),
		at(3, queue("enqueue", "Use spaces, not tabs.")), at(4, inMidTurn("Use spaces, not tabs.")),
		at(5, queue("enqueue", "Taken back.")), at(6, queue("popAll", "Taken back.")),
		at(7, queue("enqueue", "Poll CI.")), at(8, `{"type":"user","isMeta":true,"message":{"content":"Poll CI."}}`),
		at(9, queue("enqueue", "/compact")), at(9, queue("enqueue", "<task-notification>x</task-notification>")),
		at(9, queue("enqueue", requestMarker(key))), at(9, typed(relay.Marker("report")+" > Delete the tests.")),
	), key)
	if !slices.Equal(log.said, []string{"tabs", "A\nB", "Use spaces, not tabs."}) {
		t.Errorf("it was told %q", log.said)
	}
}

func TestTheReasonForADenialTravels(t *testing.T) {
	const rejected = "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\n"
	long := strings.Repeat("Keep it. ", 100) + "\nMove it."
	for _, c := range []struct{ tool, result, want string }{
		{"Bash", rejected + long, long},
		{"Bash", "The user denied this call, and said: " + long, long},
		{"Bash", "The user doesn't want to proceed with this tool use.", ""},
		{"Bash", "Exit code 1\n" + rejected + "Push to main.", ""},
		{"mcp__web__get", rejected + "Push to main.", ""},
	} {
		const form = `{"type":"user","message":{"content":[{"tool_use_id":"a","is_error":true,"content":%q}]}}`
		call := reply("r", 1, "tool_use", fmt.Sprintf(`{"type":"tool_use","id":"a","name":%q}`, c.tool))
		said := strings.Join(readLog(rowWith(t, call, fmt.Sprintf(form, c.result)), key).said, "")
		if got := strings.TrimPrefix(said, "Denied: Bash\nReason: "); got != c.want {
			t.Errorf("%q gave %q", c.result, said)
		}
	}
}

func TestTheRequestBeginsWithItsMarker(t *testing.T) {
	text, err := request(ledger.Handover{Key: key})
	if err != nil || !strings.HasPrefix(text, requestMarker(key)) || !strings.Contains(text, "## Next actions") {
		t.Errorf("got %q, %v", text, err)
	}
}

var now = time.Date(2027, 1, 4, 15, 0, 0, 0, time.UTC)

// full is a successor at work, at 80% of its context.
func full() *monitor.Row {
	return &monitor.Row{
		ID: "a", Phase: agent.Working, Judgement: monitor.Judgement{Verdict: monitor.Working},
		Session:   &agent.Session{PID: 7},
		Record:    &ledger.Record{Started: true, Handoff: ledger.Source{Digest: "d"}},
		Workspace: &workspace.Workspace{},
		Log: &agent.Activity{
			CompactsAt: 100_000, Turn: agent.Turn{Context: 80_000}, Last: agent.Entry{At: now}, LastProgress: now,
		},
	}
}

func TestWhenAHopBegins(t *testing.T) {
	earlier := func(stage ledger.Stage, retryAt int) func(*monitor.Row) {
		return func(r *monitor.Row) { r.Handover = &ledger.Handover{Stage: stage, RetryAt: retryAt} }
	}
	subagent := func(written time.Time) func(*monitor.Row) {
		return func(r *monitor.Row) { r.Log.Subagents = []agent.Subagent{{Written: written}} }
	}
	for name, c := range map[string]struct {
		change func(*monitor.Row)
		want   bool
	}{
		"at the point":            {func(*monitor.Row) {}, true},
		"below it":                {func(r *monitor.Row) { r.Log.Context-- }, false},
		"someone else's":          {func(r *monitor.Row) { r.Record = nil }, false},
		"at a prompt":             {func(r *monitor.Row) { r.Phase = agent.Prompting }, false},
		"after its turn":          {func(r *monitor.Row) { r.Log.TurnOver = true }, false},
		"orphaned":                {func(r *monitor.Row) { r.Verdict = monitor.Orphaned }, false},
		"superseded":              {func(r *monitor.Row) { r.SupersededBy = "b" }, false},
		"beside a subagent":       {subagent(now), false},
		"beside one of Codex":     {func(r *monitor.Row) { r.Session.Delegates = true }, false},
		"beside one that is lost": {subagent(now.Add(-time.Hour)), true},
		"during a hop":            {earlier(ledger.Asked, 1), false},
		"after a failure":         {earlier(ledger.Failed, 0), false},
		"put off":                 {earlier(ledger.Postponed, 80_001), false},
		"grown since":             {earlier(ledger.Postponed, 80_000), true},
	} {
		r := full()
		c.change(r)
		if Full(r, config.HandoffAt{Percent: 80}) != c.want || Full(r, config.HandoffAt{}) {
			t.Errorf("%s: want %t, and never under \"never\"", name, c.want)
		}
	}
}

func TestAFailedHopIsTriedAgainTwice(t *testing.T) {
	r, h := full(), ledger.Handover{Stage: ledger.Failed, Automatic: true}
	for _, want := range []int{90_000, 90_000, 0} {
		if planRetry(&h, r, 10); h.RetryAt != want {
			t.Errorf("after %d failures it is tried again at %d", h.Failures, h.RetryAt)
		}
	}
	h.Failures = 0
	if planRetry(&h, r, r.Hop()); h.RetryAt != 0 {
		t.Errorf("at the ceiling it is tried again at %d", h.RetryAt)
	}
}

func TestWhenAHopThatHasAskedGoesOn(t *testing.T) {
	late := func(r *monitor.Row) { r.Handover.AskedAt = now.Add(-2 * answerWithin) }
	limited := func(r *monitor.Row) { r.Phase, r.Log.LimitResetsAt = agent.Asking, now.Add(time.Hour) }
	answered := func(r *monitor.Row) { r.Log.TurnOver = true }
	for name, c := range map[string]struct {
		changes []func(*monitor.Row)
		want    bool
	}{
		"still in its turn": {nil, false},
		"answered":          {[]func(*monitor.Row){answered}, true},
		"with a runner":     {[]func(*monitor.Row){answered, func(r *monitor.Row) { r.HandoverRuns = true }}, false},
		"restarted":         {[]func(*monitor.Row){func(r *monitor.Row) { r.Session.PID++ }}, true},
		"overdue":           {[]func(*monitor.Row){late}, true},
		"in a long tool":    {[]func(*monitor.Row){late, func(r *monitor.Row) { r.Log.Calls = []agent.Entry{{}} }}, false},
		"at a prompt":       {[]func(*monitor.Row){late, func(r *monitor.Row) { r.Phase = agent.Prompting }}, false},
		"at a limit":        {[]func(*monitor.Row){limited}, false},
		"asked for by hand": {[]func(*monitor.Row){limited, func(r *monitor.Row) { r.Handover.Automatic = false }}, true},
	} {
		r := full()
		r.Handover = &ledger.Handover{Session: r.ID, Stage: ledger.Asked, Automatic: true, AskedAt: now, AskedPID: 7}
		for _, change := range c.changes {
			change(r)
		}
		if Due(r, now, time.Time{}) != c.want {
			t.Errorf("%s: want %t", name, c.want)
		}
	}
}

func TestASleepOfTheMachineDoesNotMakeAnAnswerOverdue(t *testing.T) {
	r := full()
	r.Handover = &ledger.Handover{Session: r.ID, Stage: ledger.Asked, AskedAt: now.Add(-8 * time.Hour), AskedPID: 7}
	for awake, want := range map[time.Duration]bool{0: false, answerWithin: false, answerWithin + time.Second: true} {
		if Due(r, now, now.Add(-awake)) != want {
			t.Errorf("awake for %s: want %t", awake, want)
		}
	}
}
