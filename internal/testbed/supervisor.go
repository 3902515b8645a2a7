package testbed

import (
	"context"
	"path/filepath"
	"strings"

	"handoff-tui/internal/role"
)

// Supervisor is the process that holds the role in the bed, or the zero value.
func (b *Bed) Supervisor() role.Holder {
	dirs, _ := filepath.Glob(filepath.Join(b.Home, ".local/state/handoff-tui/supervisor/*"))
	for _, dir := range dirs {
		if h := role.In(dir).Holder(); h.PID != 0 {
			return h
		}
	}
	return role.Holder{}
}

// Configure replaces the settings of handoff-tui. No supervisor starts in the background before AllowSupervisor.
func (b *Bed) Configure(settings string) {
	b.t.Helper()
	b.settings = settings
	// The scenario feature has a full context for a moment, at which a supervisor might or might not look.
	if !strings.Contains(settings, "handoff_at") {
		settings = "handoff_at = \"never\"\n" + settings
	}
	b.must(b.WriteSettings(settings, b.supervised))
}

// AllowSupervisor lets commands start a supervisor in the background, as they do for users. The one that runs when the
// test ends is stopped.
func (b *Bed) AllowSupervisor() {
	b.t.Helper()
	b.supervised = true
	b.Configure(b.settings)
	b.t.Cleanup(func() { b.endSupervisor() })
}

// endSupervisor stops the one in the background by its pid, and reports whether there was one.
func (b *Bed) endSupervisor() bool {
	h := b.Supervisor()
	if h.Kind != role.Background {
		return false
	}
	if err := h.Stop(context.Background()); err != nil {
		b.t.Error(err)
	}
	return true
}
