package claude

import (
	"strings"
	"time"

	"handoff-tui/internal/agent"
)

const (
	// turnGrace is the moment that the CLI takes to classify a finished turn.
	turnGrace = 15 * time.Second
	// wakeGrace is how long the worker and the log may lag behind a job that has begun a new turn.
	wakeGrace = 2 * time.Second
)

// Phase weighs the worker's word, the job's and the log's. Each lags behind the others at some point of a turn.
func (s *Session) Phase(e agent.Evidence) agent.Phase {
	switch {
	case s.Interactive:
		return s.interactivePhase()
	case s.unreadable() != nil:
		return agent.Unknown
	case s.Status == Waiting, s.atStartupDialog():
		return agent.Prompting
	case e.DaemonDown && s.cutOff():
		return agent.Dead
	case s.restarting():
		return agent.Starting
	case s.midTurn(e):
		return agent.Working
	case s.State == Failed && s.died(e.Log), s.resumedAndLost(e.Log):
		return agent.Dead
	case s.State == Blocked:
		return agent.Asking
	case s.State == Failed && s.Reported == Failed: // the CLI also lists an idle job as failed once its process has gone
		return agent.Failed
	case s.State == Stopped:
		return agent.Stopped
	case s.Live() && s.State != Done:
		return agent.Idle
	}
	return agent.Done
}

// atStartupDialog reports whether a dialog, such as that for a new MCP server, keeps the session from starting. Its
// worker writes no file until that is answered.
func (s *Session) atStartupDialog() bool {
	return s.Hosted && !s.Live() && s.State == Blocked && strings.HasSuffix(s.Needs, "attach to respond")
}

func (s *Session) midTurn(e agent.Evidence) bool {
	switch {
	case !s.Live():
		return false
	case s.limitUnlogged(e):
		return true
	case s.Status == Busy:
		return s.State == Working || e.Log.Open()
	case s.Tempo == TempoActive:
		return !e.Log.TurnEnded() || e.Now.Sub(s.StatusSince) < turnGrace || e.Now.Sub(s.Updated) < wakeGrace
	}
	return s.Status == Shell && e.Log.Open() && e.Log.LastProgress.After(s.Updated)
}

// restarting reports whether a session without a process is about to be given one, in mid-turn.
func (s *Session) restarting() bool {
	if s.Reported == Blocked {
		return s.Hosted && s.resumedAndLost(nil)
	}
	comingUp := s.Hosted && s.Reported == Running // its new process has yet to write its file
	return !s.Live() && !s.State.Final() && (s.wasAtWork() || comingUp)
}

func (s *Session) wasAtWork() bool { return s.Tempo != TempoIdle || s.Reported == Crashed }

// hadWorkLeft also counts a job that has no result yet, and was to be woken by side work that ended with its process.
// A job that has a result looks the same after a stop as after a reboot.
func (s *Session) hadWorkLeft() bool {
	return s.wasAtWork() || (s.Reported == Working && s.Awaits != "")
}

// resumedAndLost reports whether a session without a process had gone back to work after its question. Its job says
// blocked until that next turn ends, and so the CLI never calls it failed.
func (s *Session) resumedAndLost(log *agent.Activity) bool {
	return !s.Live() && s.Reported == Blocked && (s.Tempo == TempoActive || log.Open())
}

// died tells a death from a reported failure. The job's file calls both failed once a new daemon has seen them.
func (s *Session) died(log *agent.Activity) bool {
	if s.Reported == Failed {
		return !s.Live() && log.Open()
	}
	return s.hadWorkLeft()
}

// cutOff reports whether a job lost its process in mid-turn, and no daemon has been there since to say so.
func (s *Session) cutOff() bool {
	if s.Err != nil || s.Live() || s.Reported.Final() {
		return false
	}
	if s.Reported == Blocked {
		return s.resumedAndLost(nil)
	}
	// Its pty host outlives it by some seconds, in which the CLI does not yet call it failed.
	return s.hadWorkLeft() && (s.State == Failed || s.Hosted)
}
