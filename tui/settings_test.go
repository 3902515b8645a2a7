package tui

import (
	"testing"
	"time"

	"handoff-tui/internal/config"
)

func TestASettingThatNeedsANewMonitorIsNamed(t *testing.T) {
	s := open(t, fleet(t), 120, 30)
	edited := s.cfg
	edited.StallAfter, edited.Model = time.Hour, "opus"
	s.take(update(func() { s.takeSettings(edited, config.Defaults()) }))
	s.wants("reopen the dashboard for its rows to follow stall_after\n")
}
