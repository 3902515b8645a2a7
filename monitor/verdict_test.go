package monitor

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/agent/claude"
	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/refusal"
	"handoff-tui/monitor/branch"
	"handoff-tui/monitor/daemon"
	"handoff-tui/monitor/workspace"
)

// evidence is one thing that a channel may say.
type evidence func(*Row, *Circumstances)

func registryEntry(r *Row) *claude.Session {
	entry, _ := r.Session.State.(*claude.Session)
	return entry
}

func reports(state, listed claude.State, tempo claude.Tempo, status claude.Status) evidence {
	return func(r *Row, _ *Circumstances) {
		s := registryEntry(r)
		s.Reported, s.State = state, listed
		s.Tempo, s.Status = tempo, status
		if status != "" {
			s.PID = 42
		}
		r.Log.TurnOver = tempo == claude.TempoIdle || state == claude.Blocked
	}
}

func onSession(change func(*claude.Session)) evidence {
	return func(r *Row, _ *Circumstances) { change(registryEntry(r)) }
}

func onLog(change func(*agent.Activity)) evidence {
	return func(r *Row, _ *Circumstances) { change(r.Log) }
}

func onBranch(change func(*branch.Reading)) evidence {
	return func(r *Row, c *Circumstances) {
		if r.Branch == nil {
			r.Branch = &branch.Reading{Name: "fix", Tip: "aaaaaaaa", Base: "main", At: c.Now, Work: git.Work{Fork: "ffffffff"}}
		}
		change(r.Branch)
	}
}

func quiet(d time.Duration) evidence {
	return func(r *Row, c *Circumstances) { r.Log.LastProgress = c.Now.Add(-d) }
}

// refusedAgain has the job tell of a new refusal, while the log still ends with that of an hour ago.
func refusedAgain(r *Row, c *Circumstances) {
	refusedAgo(time.Second)(r, c)
	r.Session.State.(*claude.Session).StatusSince, r.Log.Last.At = c.Now, c.Now.Add(-time.Hour)
}

// supervised makes the row a successor of ours, whose supervisor has run for an hour.
func supervised(r *Row, c *Circumstances) {
	r.Record = &ledger.Record{Handoff: ledger.Source{Digest: "digest"}}
	r.Log.Last.At = c.Now.Add(-time.Hour)
	c.Supervised, c.OnLimit = c.Now.Add(-time.Hour), config.WaitAtLimit
}

func justWoken(r *Row, c *Circumstances) {
	s := registryEntry(r)
	s.Status, s.StatusSince = claude.Idle, c.Now.Add(-time.Hour)
	s.Updated = c.Now
}

func limit(left time.Duration) evidence {
	return func(r *Row, c *Circumstances) { r.Log.LimitResetsAt = c.Now.Add(left) }
}

func refusedAgo(ago time.Duration) evidence {
	return func(r *Row, c *Circumstances) {
		s := registryEntry(r)
		s.Needs, s.Updated = "rate limited — wait and retry", c.Now.Add(-ago)
	}
}

func redGate(tip string) evidence {
	return func(r *Row, _ *Circumstances) {
		r.Record = &ledger.Record{RedGate: &ledger.RedGate{Tip: tip, Command: "make test", Output: "ok\n3 tests fail"}}
	}
}

func landing(tip, commit string) evidence {
	return func(r *Row, _ *Circumstances) {
		r.Record = &ledger.Record{Landing: &ledger.Landing{Base: "main", Tip: tip, Commit: commit}}
	}
}

func TestVerdicts(t *testing.T) {
	var (
		busy      = reports(claude.Working, claude.Working, claude.TempoActive, claude.Busy)
		prompting = reports(claude.Working, claude.Blocked, claude.TempoBlocked, claude.Waiting)
		asked     = reports(claude.Blocked, claude.Blocked, claude.TempoBlocked, claude.Idle)
		done      = reports(claude.Done, claude.Done, claude.TempoIdle, claude.Idle)
		server    = reports(claude.Done, claude.Done, claude.TempoIdle, claude.Shell)
		doneBusy  = reports(claude.Done, claude.Working, claude.TempoIdle, claude.Busy)
		unmarked  = reports(claude.Working, claude.Working, claude.TempoIdle, claude.Idle)
		gaveUp    = reports(claude.Failed, claude.Failed, claude.TempoIdle, claude.Idle)
		failed    = reports(claude.Failed, claude.Failed, claude.TempoIdle, "")
		killed    = reports(claude.Working, claude.Failed, claude.TempoActive, "")
		restarts  = reports(claude.Working, claude.Working, claude.TempoActive, "")
		stopped   = reports(claude.Stopped, claude.Stopped, claude.TempoIdle, "")

		frozen   = onSession(func(s *claude.Session) { s.Frozen = true })
		hosted   = onSession(func(s *claude.Session) { s.Hosted = true })
		exited   = onSession(func(s *claude.Session) { s.Process = claude.Process{} })
		corrupt  = onSession(func(s *claude.Session) { s.Err = errors.New("state.json is corrupt") })
		needs    = onSession(func(s *claude.Session) { s.Needs = "approve Bash: npm publish" })
		open     = onLog(func(a *agent.Activity) { a.TurnOver = false })
		inTool   = onLog(func(a *agent.Activity) { a.Calls = []agent.Entry{a.Last} })
		awaits   = onSession(func(s *claude.Session) { s.Awaits = "a monitor" })
		startup  = onSession(func(s *claude.Session) { s.Needs = "approve 1 new project MCP server — attach to respond" })
		denied   = onLog(func(a *agent.Activity) { a.Denied = "Bash: rm" })
		over     = onLog(func(a *agent.Activity) { a.TurnOver = true })
		question = onLog(func(a *agent.Activity) {
			a.Calls = []agent.Entry{{Asks: true, Tool: "AskUserQuestion", Text: "Which one?"}}
		})
		commits  = onBranch(func(b *branch.Reading) { b.Made, b.Ahead = true, 2 })
		inBase   = onBranch(func(b *branch.Reading) { b.InBase = "bbbbbbbbbb" })
		clash    = onBranch(func(b *branch.Reading) { b.Conflicts = []string{"a.go"} })
		dirty    = onBranch(func(b *branch.Reading) { b.Dirty = []string{"notes"} })
		noDaemon = func(_ *Row, c *Circumstances) {
			c.Daemon = daemon.Reading{State: daemon.Down, Since: c.Now.Add(-18 * time.Second)}
			c.Daemon.OrphanLife = time.Minute
		}
		blind      = func(_ *Row, c *Circumstances) { c.RegistryErr = refusal.New("permission denied", "allow it") }
		superseded = func(r *Row, _ *Circumstances) { r.SupersededBy = "7c5dcf5d" }
		left       = func(r *Row, _ *Circumstances) { r.Session, r.Log = nil, nil }
	)
	type all = []evidence
	for _, c := range []struct {
		name     string
		evidence all
		verdict  Verdict
		reason   string
	}{
		{"the registry cannot be read", all{busy, blind, noDaemon}, Unknown, "permission denied"},
		{"nor can it say that a successor has left", all{left, commits, blind}, Unknown, "permission denied"},
		{"its file is corrupt", all{done, commits, inBase, corrupt}, Unknown, "corrupt"},
		{
			"the CLI adds a state", all{reports("paused", claude.Working, claude.TempoIdle, claude.Idle)}, Unknown,
			"state paused",
		},
		{"the CLI adds a tempo", all{reports(claude.Working, claude.Working, "slow", claude.Busy)}, Unknown, "tempo slow"},
		{
			"the CLI adds a status", all{reports(claude.Working, claude.Working, claude.TempoActive, "away")}, Unknown,
			"status away",
		},
		{
			"git cannot say what it left",
			all{done, onBranch(func(b *branch.Reading) { b.At, b.Err = time.Time{}, errors.New("bad object") })}, Unknown,
			"bad object",
		},

		{"the daemon is gone", all{busy, noDaemon}, Orphaned, "exits in about 42s"},
		{"orphaned before needs-you", all{prompting, noDaemon}, Orphaned, ""},

		{"a permission prompt", all{prompting, needs}, NeedsYou, "approve Bash: npm publish"},
		{
			"state is working and status is waiting",
			all{reports(claude.Working, claude.Working, claude.TempoActive, claude.Waiting)}, NeedsYou, "dialog",
		},
		{"a closing question", all{asked, commits}, NeedsYou, ""},
		{"a closing question whose process has exited", all{asked, exited, noDaemon}, NeedsYou, ""},
		{"it died with a question open", all{killed, question}, NeedsYou, "AskUserQuestion: Which one?"},
		{"a dialog at its start", all{asked, exited, hosted, startup}, NeedsYou, "new project MCP server"},
		{"a call was denied", all{unmarked, denied, commits}, NeedsYou, "instead of Bash: rm"},
		{"a usage limit has lifted", all{asked, limit(-time.Second), commits}, NeedsYou, "has lifted"},
		{"a question beside a monitor", all{asked, awaits}, NeedsYou, ""},
		{"needs-you before stalled", all{prompting, frozen, quiet(time.Hour)}, NeedsYou, ""},
		{"an open prompt counts after landing", all{prompting, commits, inBase}, NeedsYou, ""},

		{"its process is stopped", all{busy, frozen}, Stalled, "pid 42"},
		{"three retries", all{busy, onLog(func(a *agent.Activity) { a.Attempts = 4 })}, Stalled, "API retry 3"},
		{"five repeats", all{busy, onLog(func(a *agent.Activity) { a.Repeats = 5 })}, Stalled, "5 times"},
		{"quiet", all{busy, quiet(5 * time.Minute)}, Stalled, "quiet for 5m"},
		{"quiet in a tool", all{busy, inTool, quiet(30 * time.Minute)}, Stalled, "in Bash: make test"},

		{"only its job knows that it was woken", all{busy, over, justWoken, commits}, Working, ""},
		{"a usage limit", all{asked, limit(time.Hour), commits}, Paused, "usage limit; lifts "},
		{"our successor at a usage limit", all{asked, supervised, limit(time.Hour)}, Paused, "usage limit; goes on "},
		{"it is about to be woken", all{asked, supervised, limit(-time.Minute)}, Paused, "goes on in a moment"},
		{"it was never woken", all{asked, supervised, limit(-10 * time.Minute)}, NeedsYou, "has lifted"},
		{"a usage limit outlasts the process", all{asked, exited, limit(time.Hour)}, Paused, "usage limit"},
		{"a monitor", all{unmarked, awaits, commits}, Paused, "waits for a monitor"},
		{"paused before landed", all{done, awaits, commits, inBase}, Paused, ""},
		{"only side work keeps it busy", all{busy, over, awaits}, Paused, ""},

		{"a limit has yet to reach the log", all{asked, open, refusedAgo(time.Second)}, Working, ""},
		{"nor has a second limit", all{asked, limit(-time.Minute), refusedAgain}, Working, ""},
		{"it never does", all{asked, open, refusedAgo(time.Minute)}, NeedsYou, "rate limited"},
		{"it works beside a monitor", all{busy, awaits}, Working, ""},
		{"busy", all{busy}, Working, "Bash: make test"},
		{
			"two retries and four repeats", all{busy, onLog(func(a *agent.Activity) { a.Attempts, a.Repeats = 3, 4 })},
			Working, "",
		},
		{"a long test run", all{busy, inTool, quiet(29 * time.Minute)}, Working, ""},
		{
			"a quiet log and a moving branch",
			all{busy, quiet(time.Hour), onBranch(func(b *branch.Reading) { b.Authored = b.At.Add(-time.Minute) })}, Working,
			"",
		},
		{
			"the machine has just woken", all{busy, quiet(time.Hour), func(_ *Row, c *Circumstances) { c.MachineWoke = c.Now }},
			Working, "",
		},
		{"the daemon restarts it", all{restarts, hosted}, Working, "starting"},
		{"done and busy while the transcript grows", all{doneBusy, open, commits}, Working, ""},
		{"working before landed", all{busy, commits, inBase}, Working, ""},
		{"superseded and still busy", all{busy, superseded}, Working, ""},

		{"its commits are in the base", all{done, commits, inBase}, Landed, "in main as bbbbbbb"},
		{"a closing question stops counting", all{asked, commits, inBase}, Landed, ""},
		{"landed before dead", all{killed, commits, inBase}, Landed, ""},
		{"our ledger alone is no proof", all{stopped, landing("aaaaaaaa", "cccccccc")}, Stopped, ""},

		{"its process went away", all{killed, commits}, Dead, "at Bash: make test"},
		{
			"it was killed after its question had been answered",
			all{reports(claude.Blocked, claude.Working, claude.TempoActive, ""), open}, Dead, "",
		},
		{
			"it was killed at a prompt after an answered question",
			all{reports(claude.Blocked, claude.Blocked, claude.TempoBlocked, ""), open}, Dead, "",
		},
		{
			"it is restarted after an answered question",
			all{reports(claude.Blocked, claude.Working, claude.TempoActive, ""), hosted}, Working, "",
		},
		{"a new daemon has called the death a failure", all{failed, open}, Dead, ""},
		{"no daemon is there to restart it", all{restarts, hosted, noDaemon}, Dead, ""},

		{"it reported failure", all{gaveUp, commits}, Failed, "the detail"},
		{"it never started", all{failed, onLog(func(a *agent.Activity) { *a = agent.Activity{} })}, Failed, "the detail"},

		{"a red gate", all{done, commits, redGate("aaaaaaaa")}, Blocked, "the gate `make test` failed: 3 tests fail"},
		{"a conflict", all{done, commits, clash}, Blocked, "conflicts with main in a.go"},
		{"both", all{left, commits, clash, redGate("aaaaaaaa")}, Blocked, "a.go · the gate"},
		{"it is mending that", all{busy, commits, clash}, Working, ""},
		{"it landed despite the gate", all{done, commits, inBase, redGate("aaaaaaaa")}, Landed, ""},

		{"a commit since the red gate", all{done, commits, redGate("dddddddd")}, Ready, ""},
		{"commits", all{done, commits}, Ready, "merges cleanly"},
		{"uncommitted work", all{done, dirty}, Blocked, "1 uncommitted file, and no commit to land"},
		{"commits and an uncommitted file", all{done, commits, dirty}, Ready, "1 uncommitted file"},
		{"landed but for an uncommitted file", all{done, commits, inBase, dirty}, Blocked, "1 uncommitted file"},
		{"commits since our landing", all{done, commits, landing("dddddddd", "cccccccc")}, Ready, ""},
		{"our landing was undone", all{done, commits, landing("dddddddd", "aaaaaaaa")}, Ready, ""},
		{"a dev server is left running", all{server, commits}, Ready, "a background command still runs"},
		{"a monitor has gone with the process", all{done, exited, awaits, commits}, Ready, ""},
		{"stopped at a usage limit", all{stopped, limit(time.Hour), commits}, Ready, ""},
		{"ready before idle", all{unmarked, commits}, Ready, "ended without a result"},
		{"stopped after it had finished", all{stopped, commits}, Ready, ""},
		{"it has left the registry", all{left, commits}, Ready, ""},

		{"no result and no question", all{unmarked}, Idle, ""},

		{"stopped on purpose", all{stopped}, Stopped, "on purpose"},
		{"stopped in mid-turn", all{stopped, open, commits}, Stopped, "with unlanded work"},
		{"superseded", all{killed, superseded}, Stopped, "superseded by 7c5dcf5d"},

		{"nothing to land", all{done}, Done, "the detail"},
		{"a branch without commits is in the base too", all{done, inBase}, Done, ""},
		{"only a dev server is left", all{server}, Done, "a background command still runs"},
		{
			"an idle session's process has exited",
			all{reports(claude.Working, claude.Failed, claude.TempoIdle, ""), noDaemon}, Done, "",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			now := time.Now()
			at := Circumstances{
				Now:            now,
				Daemon:         daemon.Reading{State: daemon.Up},
				StallAfter:     5 * time.Minute,
				ToolStallAfter: 30 * time.Minute,
			}
			r := &Row{
				Workspace: &workspace.Workspace{},
				Session:   &agent.Session{State: &claude.Session{Job: &claude.Job{}}},
				Log: &agent.Activity{
					Path:         "a.jsonl",
					LastProgress: now,
					Last:         agent.Entry{At: now, Kind: agent.Call, Tool: "Bash", Text: "make test"},
				},
			}
			if c.reason == "the detail" {
				registryEntry(r).Detail = c.reason
			}
			for _, add := range c.evidence {
				add(r, &at)
			}
			if r.Session != nil {
				r.Session = registryEntry(r).Neutral(nil)
				r.Phase = r.Session.State.Phase(agent.Evidence{Log: r.Log, DaemonDown: at.Daemon.State == daemon.Down, Now: now})
			}
			got := Judge(r, &at)
			explained := got.Reason != "" && got.Rule != ""
			if got.Verdict != c.verdict || !strings.Contains(got.Reason, c.reason) || !explained {
				t.Errorf("got %+v, want %s: %s", got, c.verdict, c.reason)
			}
		})
	}
}

func TestTheRulesAreInTheOrderOfTheManual(t *testing.T) {
	manual, err := os.ReadFile("../docs/verdicts.md")
	if err != nil {
		t.Fatal(err)
	}
	var documented, coded []Verdict
	for _, row := range regexp.MustCompile("(?m)^\\|[^|`]*`([a-z-]+)` *\\|").FindAllSubmatch(manual, len(rules)) {
		documented = append(documented, Verdict(row[1]))
	}
	for _, rule := range rules {
		coded = append(coded, rule.verdict)
	}
	if !slices.Equal(documented, coded) {
		t.Errorf("the manual has %v, and the code %v", documented, coded)
	}
}
