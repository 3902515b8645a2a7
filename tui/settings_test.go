package tui

import (
	"testing"

	"handoff-tui/internal/config"
)

func TestANewProgramAsksForAReopening(t *testing.T) {
	s := open(t, fleet(t), 120, 30)
	edited := s.cfg
	edited.Claude = "/opt/other/claude"
	s.take(update(func() { s.takeSettings(edited, config.Defaults()) }))
	s.wants("reopen the dashboard for its rows to use the new program\n")
}
