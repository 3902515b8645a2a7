package codex

import (
	"cmp"
	"errors"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/files"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
)

const (
	// rolloutLag is how far a rollout and the daemon's status may be apart at the start and the end of a turn.
	rolloutLag = 2 * time.Second
	// longestPrompt is how much of a thread's first message is kept.
	longestPrompt = 4000
	longestName   = 48
)

// slot is one thread, with what has been read of it.
type slot struct {
	id        string
	note      note
	noteStamp filestamp.Stamp
	prompt    string

	rollout filestamp.Stamp
	turn    lastTurn
	turnErr error

	facts   facts // from which session was made
	session *agent.Session
}

// surroundings is what holds for all threads.
type surroundings struct {
	daemon    agent.DaemonProcess
	heard     bool  // the daemon has listed its threads
	failure   error // why it has not
	reloading bool  // a graceful restart may be under way
	exiting   bool  // the daemon has only just gone
}

// facts is all that a session is made of. While they stay the same, so does its pointer.
type facts struct {
	surroundings
	note    note
	report  *report // nil if the daemon has not told of the thread
	rollout filestamp.Stamp
	hasLock bool // while reloading: it has a lock file, as the threads that the last daemon had do
	writer  bool // some process holds its lock
	fresh   bool // its rollout or its status has only just changed
}

// state is the agent.State of a thread.
type state struct {
	phase   agent.Phase
	rollout string
	request *request // nil unless it has one that could be read
	words   string   // with which its last turn ended
}

// Phase needs no other channel, since the registry has weighed the rollout.
func (s state) Phase(agent.Evidence) agent.Phase { return s.phase }

func stateOf(s *agent.Session) state {
	known, _ := s.State.(state)
	return known
}

func (s *slot) readNote(n notes) {
	if stamp := filestamp.Of(n.path(s.id)); stamp != s.noteStamp {
		s.noteStamp, s.note = stamp, n.get(s.id)
	}
}

func (s *slot) describe(t thread) {
	s.prompt, s.note.Name = t.Preview, cmp.Or(t.Name, s.note.Name)
	s.note.Dir, s.note.Rollout = t.Cwd, cmp.Or(t.Path, s.note.Rollout)
	if s.note.Created.IsZero() {
		s.note.Created = time.Unix(t.CreatedAt, 0)
	}
}

// read gives nil for a thread that is no session: it has had no turn, or has been removed.
func (s *slot) read(b *Backend, r *report, around surroundings, all bool) *agent.Session {
	f := facts{surroundings: around, note: s.note, report: r, rollout: s.facts.rollout}
	atRest := s.turn.ending != unfinished && !s.facts.fresh && (r == nil || r.Status.Type == notLoaded)
	switch {
	case r != nil && r.Status.Type == active: // the status says all, and the log's channel follows the rollout
		if r != s.facts.report {
			f.rollout = filestamp.Of(s.note.Rollout)
		}
	case atRest && !all && f == s.facts:
	default:
		s.readRollout(&f, b.home)
	}
	if f != s.facts {
		s.facts = f
		if next := s.build(b); next == nil || s.session == nil || *next != *s.session {
			s.session = next
		}
	}
	return s.session
}

func (s *slot) readRollout(f *facts, home Home) {
	if f.rollout = filestamp.Of(s.note.Rollout); f.rollout != s.rollout {
		s.rollout = f.rollout
		s.turn, s.turnErr = readLastTurn(s.note.Rollout)
	}
	if s.turn.ending == unfinished || s.turn.ending == noTurn {
		f.hasLock = f.reloading && files.Exists(home.lockFile(s.id))
		f.writer = !f.exiting && home.hasWriter(s.id)
		announced := f.report != nil && time.Since(f.report.since) < rolloutLag
		f.fresh = announced || time.Since(f.rollout.Time()) < rolloutLag
	}
}

func (s *slot) build(b *Backend) *agent.Session {
	f := s.facts
	session := &agent.Session{
		Backend: b, ID: s.id, Conversation: s.id, LogID: s.id,
		Name:      cmp.Or(safeName(f.note.Name), safeName(s.prompt), s.id),
		Prompt:    cmp.Or(f.note.Marker, s.prompt),
		LaunchDir: f.note.Dir, Dir: f.note.Dir, Variable: threadVariable + "=" + s.id,
		Created: f.note.Created, Updated: f.note.Created,
	}
	if f.rollout.Exists() {
		session.Updated = f.rollout.Time()
	}
	session.PhaseSince = session.Updated
	now := state{rollout: f.note.Rollout}
	switch r := f.report; {
	case r != nil && !r.Status.known():
		now.phase, session.Err = agent.Unknown, unknown("the status "+r.Status.String())
		session.PID = f.daemon.PID
	case r != nil && r.Status.Type == active:
		s.inTurn(session, &now)
	case f.note.Removed, !f.rollout.Exists():
		return nil
	case s.turnErr != nil:
		now.phase, session.Err = agent.Unknown, s.turnErr
	case s.turn.ending == noTurn && (f.fresh || s.prompt == ""):
		return nil
	default:
		s.outOfTurn(session, &now)
	}
	session.State, session.StatusText = now, s.statusText()
	if f.report != nil && f.report.Status.Type != notLoaded {
		session.Host = f.daemon.PID
	}
	if f.report != nil && f.report.delegates {
		session.PID, session.Delegates = f.daemon.PID, true
		session.WakesOn = "a subagent"
	}
	session.Frozen = session.Live() && f.daemon.Frozen
	return session
}

func safeName(name string) string { return text.Clip(secret.Mask(text.Summary(name)), longestName) }

func (s *slot) statusText() string {
	r := s.facts.report
	switch {
	case s.facts.writer && (r == nil || r.Status.Type == notLoaded):
		return "not loaded by a daemon, but a Codex holds its lock"
	case r == nil:
		return "not reported by a daemon, last turn " + string(s.turn.ending)
	case r.Status.Type == active || !r.Status.known():
		return ansi.Line(r.Status.String())
	}
	return r.Status.Type + ", last turn " + string(s.turn.ending)
}

// inTurn fills in a thread that the daemon calls active.
func (s *slot) inTurn(session *agent.Session, now *state) {
	r := s.facts.report
	session.PID, session.Retrying = s.facts.daemon.PID, r.retrying
	// A request is told from the next by its time, which therefore has to be the same in each of our processes.
	if r.request != nil {
		session.PhaseSince = cmp.Or(r.request.opened(), session.Updated)
	} else if !r.since.IsZero() {
		session.PhaseSince = r.since
	}
	now.phase, now.request = agent.Working, r.request
	switch {
	case !r.Status.waiting():
	case r.request == nil:
		now.phase = agent.Prompting
	case r.request.err != nil:
		now.phase, session.Err = agent.Unknown, r.request.err
	default:
		now.phase, session.Needs = agent.Prompting, r.request.needs
	}
}

// outOfTurn fills in any other thread, by how its rollout ends.
func (s *slot) outOfTurn(session *agent.Session, now *state) {
	f, turn := s.facts, s.turn
	if f.report != nil && f.report.commands {
		session.PID, session.Background = f.daemon.PID, true
	}
	now.words = turn.words
	switch finished := turn.ending == completed && len(turn.questions) == 0; {
	case finished:
		now.phase, session.Detail = agent.Done, agent.Headline(turn.words)
	case turn.ending == failed:
		now.phase, session.Detail = agent.Failed, turn.words
	case turn.id != "" && turn.id == f.note.StoppedTurn:
		now.phase = agent.Stopped
	case turn.ending == completed:
		now.phase, now.request = agent.Asking, laterQuestions(turn)
		session.Needs = now.request.needs
	case turn.ending == limited:
		now.phase, session.Needs = agent.Asking, turn.words
	case turn.ending == interrupted && turn.id == f.note.DeniedTurn:
		now.phase, session.Needs = agent.Asking, "waits to be told what to do instead of "+ansi.Line(f.note.DeniedCall)
	case turn.ending == interrupted && f.justReloaded():
		now.phase, session.Detail = agent.Starting, f.restartText()
	case turn.ending == interrupted:
		now.phase = agent.Stopped
	case turn.ending == unfinished:
		s.cutOff(session, now)
	case turn.ending == noTurn:
		now.phase, session.Err = agent.Unknown, errors.New("its log shows no turn that is known: upgrade handoff-tui")
	default:
		now.phase, session.Err = agent.Unknown, unknown("a turn aborted as "+turn.words)
	}
}

// justReloaded reports whether a new daemon has written to the rollout. A restart ends a turn before it goes on.
func (f facts) justReloaded() bool {
	return f.reloading && f.daemon.Alive && !f.rollout.Time().Before(f.daemon.Started)
}

func (s surroundings) restartText() string {
	if s.daemon.Alive {
		return "a new daemon has just started, and may continue it"
	}
	return "its daemon was told to stop or restart"
}

// mayBeReloaded reports whether a restart may continue the turn. What was dead before stays so. The lock file tells
// that only to a first reading, since a new daemon removes them all as it loads its first thread.
func (s *slot) mayBeReloaded() bool {
	if s.session == nil {
		return s.facts.hasLock
	}
	return s.facts.reloading && stateOf(s.session).phase != agent.Dead
}

// cutOff fills in a thread whose rollout ends in mid-turn, though the daemon has not called it active.
func (s *slot) cutOff(session *agent.Session, now *state) {
	f := s.facts
	loaded := f.report != nil && f.report.Status.resting()
	switch {
	case f.writer && f.daemon.Alive && !f.heard && f.failure != nil && !f.daemon.Frozen:
		now.phase, session.Err = agent.Unknown, f.failure
	case f.writer && f.daemon.Alive && !f.heard, loaded && f.fresh:
		now.phase, session.PID = agent.Working, f.daemon.PID
		session.Unconfirmed = !f.heard && !f.daemon.Frozen
	case f.writer && !loaded: // a Codex outside the daemon has it, or the daemon is loading it
		now.phase = agent.Working
	case s.mayBeReloaded():
		now.phase, session.Detail = agent.Starting, f.restartText()
	default:
		now.phase, session.CutOff = agent.Dead, !f.daemon.Alive
	}
}
