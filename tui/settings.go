package tui

import (
	"slices"

	"handoff-tui/internal/config"
	"handoff-tui/internal/text"
)

// takeSettings goes on with settings that the user has edited. The monitor keeps those that it was started with.
func (m *model) takeSettings(cfg config.Config, atStart config.Settings) {
	m.cfg = cfg
	var waiting []string
	for name, differs := range map[string]bool{
		"claude":           cfg.Claude != atStart.Claude,
		"codex":            cfg.CodexProgram != atStart.CodexProgram,
		"hop_max":          cfg.HopMax != atStart.HopMax,
		"notify":           cfg.Notify != atStart.Notify,
		"on_limit":         cfg.OnLimit != atStart.OnLimit,
		"remote_every":     cfg.RemoteEvery != atStart.RemoteEvery,
		"stall_after":      cfg.StallAfter != atStart.StallAfter,
		"tool_stall_after": cfg.ToolStallAfter != atStart.ToolStallAfter,
	} {
		if differs {
			waiting = append(waiting, name)
		}
	}
	if len(waiting) == 0 {
		m.flash("✓ the new settings apply", good)
		return
	}
	slices.Sort(waiting)
	m.flash("reopen the dashboard for its rows to follow "+text.Some(waiting), warning)
}
