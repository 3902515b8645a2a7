package tui

import (
	"testing"

	"handoff-tui/internal/agent/backends"
	"handoff-tui/internal/ledger"
	"handoff-tui/relay"
)

func TestTheAgentIsOnlyAChoiceWhenTwoAreInstalled(t *testing.T) {
	s := withLaunch(t)
	s.press("a")
	s.wants("m model", "!a agent", "!Codex")
}

func TestAModelAndAModeNeverFollowAChangeOfAgent(t *testing.T) {
	s := withLaunches(t)
	s.cfg.Agents, s.snapshot.Registry.Several = backends.For(s.cfg), true
	prepare := s.fake.launch
	s.fake.launch = func(o relay.LaunchOptions) *launchDryRun {
		dryRun := prepare(o)
		dryRun.Record.Backend = o.Agent
		return dryRun
	}
	s.fake.choices = map[string]ledger.Choices{"/home/u/shop": {Model: "opus", PermissionMode: "plan"}}
	s.press("n m h a i enter")
	s.wants("a agent     Claude Code", "m model     haiku", "plan  as last time")
	s.press("a down enter")
	s.wants("a agent     Codex", "m model     default", "p mode      default")
	s.press("p r e a d - enter enter n")
	s.wants("a agent     Claude Code", "m model     default", "p mode      default")
	s.press("a down enter")
	s.wants("a agent     Codex", "m model     default", "read-only  as last time")
}
