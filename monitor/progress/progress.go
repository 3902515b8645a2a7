// Package progress works out how far a plan has come, from the ledger and its agents' sessions. Nothing of that is
// stored, so a run that is killed goes on where it was.
package progress

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/text"
	"handoff-tui/monitor/branch"
)

// Phase is where one agent of a plan stands.
type Phase string

// The phases. ToLaunch, ToAsk and ToJoin are the runner's next steps.
const (
	Awaiting  Phase = "waiting"
	HeldBack  Phase = "held back"
	ToLaunch  Phase = "launching"
	Running   Phase = "running"
	ToAsk     Phase = "asked for its result"
	Completed Phase = "completed" // and waiting for the rest of its wave
	ToJoin    Phase = "joining"
	Joined    Phase = "joined"
	Blocked   Phase = "blocked"
)

// Stage is where a plan stands.
type Stage string

// The stages.
const (
	Underway Stage = "underway"
	ToCheck  Stage = "checking"
	Halted   Stage = "blocked" // nothing more can happen without the user
	Finished Stage = "finished"
)

// The ids of the polish passes, which run as agents after those of the table.
const (
	CodePolish    = "code-polish"
	ContextPolish = "context-polish"
)

// Session is what a plan needs to know of the session of one of its agents.
type Session struct {
	ID              string
	Record          *ledger.Record
	Log             *agent.Activity
	Branch          *branch.Reading
	Live            bool
	Unsettled       bool   // its turn is not over, or what it left cannot be told yet
	Asks            bool   // it waits for the user
	BlockingVerdict string // its verdict, if that holds it up in mid-turn
	Failure         string // why it ended before its turn did
}

// Is reports whether the agent's session has this id.
func (m Member) Is(id string) bool { return m.Session != nil && m.Session.ID == id }

// Member is one agent of a plan.
type Member struct {
	handoff.Assignment
	Record  *ledger.Record // its latest launch
	Session *Session       // nil before its launch, and when that has gone
	Phase   Phase
	Why     string
	Result  handoff.Result // with the files that git shows
	Polish  bool
}

// Progress is a plan's state. It is derived, never stored.
type Progress struct {
	Plan        handoff.Plan
	Members     []Member
	Stage       Stage
	Why         string
	Wave, Waves int
	Unattended  bool // no process is running the plan

	// LeftToSupervisor says that no command runs the plan, and that a supervisor is to take its steps.
	LeftToSupervisor bool
}

// Derive works out a plan's progress from its record, the ledger and its agents' sessions. It is pure.
func Derive(plan handoff.Plan, own *ledger.Record, records []*ledger.Record, sessions []*Session) *Progress {
	p := &Progress{Plan: plan}
	for _, a := range plan.Assignments {
		p.Members, p.Waves = append(p.Members, Member{Assignment: a}), max(p.Waves, a.Wave)
	}
	slices.SortStableFunc(p.Members, func(a, b Member) int { return cmp.Compare(a.Wave, b.Wave) })
	table := len(p.Members)
	if slices.ContainsFunc(plan.Assignments, func(a handoff.Assignment) bool { return !a.Research }) {
		p.addPolish(plan.CodePolish, CodePolish)
		p.addPolish(plan.ContextPolish, ContextPolish)
	}
	for i := range p.Members {
		p.Members[i].find(own.ID, records, sessions)
	}

	open, why := true, "" // whether the next wave may start, and else what it waits for
	for start := 0; start < len(p.Members); {
		end := start + 1
		for end < len(p.Members) && p.Members[end].Wave == p.Members[start].Wave {
			end++
		}
		if start == table && open && !p.check(own, table) {
			open, why = false, "the whole-project check"
		}
		wave := p.Members[start:end]
		for i := range wave {
			p.place(&wave[i], open, why)
		}
		if !closeWave(wave) && open {
			open, why, p.Wave = false, fmt.Sprint("wave ", wave[0].Wave), wave[0].Wave
			if wave[0].Polish {
				why = wave[0].ID
			}
		}
		start = end
	}
	if table == len(p.Members) && open {
		p.check(own, table)
	}
	p.conclude(open)
	return p
}

func (p *Progress) addPolish(required bool, id string) {
	if required {
		last := p.Members[len(p.Members)-1]
		pass := Member{Assignment: handoff.Assignment{ID: id, Wave: last.Wave + 1}, Polish: true}
		for _, m := range p.Members {
			pass.DependsOn = append(pass.DependsOn, m.ID)
		}
		p.Members = append(p.Members, pass)
	}
}

func (m *Member) find(plan string, records []*ledger.Record, sessions []*Session) {
	for _, record := range records {
		if record.Member == nil || record.Member.Plan != plan || record.Member.ID != m.ID {
			continue
		}
		i := slices.IndexFunc(sessions, func(s *Session) bool { return s.Record == record })
		if i >= 0 {
			m.Record, m.Session = record, sessions[i]
		} else if record.Started {
			m.Record, m.Session = record, nil
		}
	}
}

// check reports whether the orchestrator's check is out of the way, and otherwise sets the stage.
func (p *Progress) check(own *ledger.Record, table int) bool {
	unjoined := slices.ContainsFunc(p.Members[:table], func(m Member) bool { return m.Phase != Joined })
	if p.Plan.Owner != "" || p.Plan.Check == "" || unjoined {
		return true
	}
	switch c := own.Plan.Check; {
	case c == nil || c.Agents != table || c.Command != p.Plan.Check:
		p.Stage, p.Why = ToCheck, "running "+ansi.Line(p.Plan.Check)
	case !c.Passed:
		p.Stage, p.Why = Halted, "the whole-project check failed: "+ansi.Line(c.Command)
	default:
		return true
	}
	return false
}

// place gives a member the phase that it has on its own, before the rest of its wave is considered.
func (p *Progress) place(m *Member, open bool, waitsFor string) {
	if m.Record != nil {
		m.Phase, m.Why = m.outcome()
		return
	}
	var waiting, blocked []string
	for _, other := range p.Members {
		if slices.Contains(m.DependsOn, other.ID) && other.Phase != Joined {
			waiting = append(waiting, other.ID)
			if other.Phase == Blocked || other.Phase == HeldBack {
				blocked = append(blocked, other.ID)
			}
		}
	}
	switch {
	case len(blocked) > 0:
		m.Phase, m.Why = HeldBack, "held back by "+strings.Join(blocked, ", ")
	case len(waiting) > 0:
		m.Phase, m.Why = Awaiting, "waits for "+text.Some(waiting)
	case !open:
		m.Phase, m.Why = Awaiting, "waits for "+waitsFor
	default:
		m.Phase, m.Why = ToLaunch, "about to start"
	}
}

// outcome reads a launched agent. Only a finished turn settles it.
func (m *Member) outcome() (Phase, string) {
	r, noted := m.Session, m.Record.Member
	if noted.Result != nil {
		m.Result = *noted.Result
	}
	switch {
	case noted.Joined:
		return Joined, ""
	case r == nil:
		return Blocked, "its session is gone"
	case r.Unsettled:
		return Running, ""
	case noted.Held != "" && r.Branch != nil && r.Branch.Tip == noted.HeldTip:
		return Blocked, noted.Held
	case noted.Result != nil && noted.Held == "":
		return ToJoin, ""
	case r.Asks && (r.Log == nil || r.Log.Last.Kind != agent.Message):
		return Running, ""
	case r.Failure != "":
		return Blocked, r.Failure
	case !r.Log.TurnEnded() || r.Log.Last.Kind != agent.Message || r.Branch == nil:
		if r.Live {
			return Running, ""
		}
		return Blocked, "it ended without a result"
	}
	var missing []string
	if m.Result, missing = handoff.ParseResult(r.Log.Last.Text); len(missing) > 0 && !m.Result.Blocked {
		why := "its result lacks " + strings.Join(missing, ", ")
		if !noted.FollowedUp.IsZero() && r.Log.Last.At.After(noted.FollowedUp) {
			return Blocked, why + ", even after a follow-up"
		}
		return ToAsk, why
	}
	return m.verify(r.Branch)
}

// verify holds a result against git, which is what counts.
func (m *Member) verify(b *branch.Reading) (Phase, string) {
	claimed := m.Result.Files
	m.Result.Files = nil
	for _, f := range b.Files {
		m.Result.Files = append(m.Result.Files, f.Path)
	}
	if !slices.Equal(slices.Sorted(slices.Values(claimed)), slices.Sorted(slices.Values(m.Result.Files))) {
		const differs = "its own list of changed files differs from git's, which is the one used"
		m.Result.Risks = strings.TrimSpace(m.Result.Risks + "\n" + differs)
	}
	switch {
	case m.Result.Blocked:
		return Blocked, ansi.Line(cmp.Or(m.Result.Blockers, m.Result.Summary, "it reported being blocked"))
	case m.Research && len(b.Files)+len(b.Dirty) > 0:
		return Blocked, "it is read-only and changed " + text.Some(slices.Concat(m.Result.Files, b.Dirty))
	case len(b.OutOfScope) > 0:
		return Blocked, "it edited out of scope: " + text.Some(b.OutOfScope)
	case len(b.Dirty) > 0:
		return Blocked, "it left uncommitted: " + text.Some(b.Dirty)
	}
	if unseen := unchanged(claimed, m.Result.Files); len(unseen) > 0 {
		return Blocked, "it reports changes that git does not show: " + text.Some(unseen)
	}
	return Completed, ""
}

// closeWave lets a wave's completed agents be joined once none of it is running, and reports whether the wave is over.
func closeWave(wave []Member) bool {
	for i := range wave {
		for _, other := range wave {
			m := &wave[i]
			if m.Phase != Completed || other.ID == m.ID {
				continue
			}
			onlyItsOwn := func(file string) bool { return !slices.Contains(other.Result.Files, file) }
			if shared := slices.DeleteFunc(slices.Clone(m.Result.Files), onlyItsOwn); len(shared) > 0 {
				m.Phase, m.Why = Blocked, fmt.Sprintf("it and %s both changed %s", other.ID, text.Some(shared))
			}
		}
	}
	has := func(phases ...Phase) bool {
		return slices.ContainsFunc(wave, func(m Member) bool { return slices.Contains(phases, m.Phase) })
	}
	if has(Awaiting, ToLaunch, Running, ToAsk) {
		return false
	}
	for i := range wave {
		if wave[i].Phase == Completed {
			wave[i].Phase = ToJoin
		}
	}
	return !has(ToJoin)
}

func (p *Progress) conclude(over bool) {
	var blocked []string
	joined := 0
	for _, m := range p.Members {
		switch m.Phase {
		case Blocked:
			blocked = append(blocked, m.ID+" is blocked: "+m.Why)
		case Joined:
			joined++
		}
	}
	switch {
	case p.Stage != "":
	case !over:
		step := fmt.Sprintf("wave %d of %d", p.Wave, p.Waves)
		if p.Wave > p.Waves {
			step = "polish"
		}
		count := fmt.Sprintf("%d of %d agents joined", joined, len(p.Members))
		p.Stage, p.Why = Underway, strings.Join(append([]string{step, count}, blocked...), " · ")
	case len(blocked) > 0:
		p.Stage, p.Why = Halted, strings.Join(blocked, " · ")
	default:
		p.Stage = Finished
	}
}
