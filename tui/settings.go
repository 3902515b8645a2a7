package tui

import "handoff-tui/internal/config"

// takeSettings goes on with settings that the user has edited. The monitor keeps the programs that it was started with.
func (m *model) takeSettings(cfg config.Config, atStart config.Settings) {
	m.cfg = cfg
	if cfg.Claude != atStart.Claude || cfg.CodexProgram != atStart.CodexProgram {
		m.flash("reopen the dashboard for its rows to use the new program", warning)
		return
	}
	m.flash("✓ the new settings apply", good)
}
