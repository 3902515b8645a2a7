package tui

import (
	"runtime"
	"runtime/debug"
	"time"

	tea "charm.land/bubbletea/v2"

	"handoff-tui/internal/proc"
)

// restAfter is how long after the last key the dashboard takes the user to be away.
const restAfter = 5 * time.Second

// By how many per cent the heap grows before it is collected.
const (
	usualGrowth   = 100
	restingGrowth = 50
)

// restWhenLeftAlone makes the process light while nobody uses it, which is most of its life. It gives back the memory
// that starting and browsing took, lets less garbage gather, and keeps to one thread, which is cheaper to wake.
func restWhenLeftAlone() tea.ProgramOption {
	timer := time.AfterFunc(restAfter, func() {
		runtime.GOMAXPROCS(1)
		debug.SetGCPercent(restingGrowth)
		proc.ShedMemory()
	})
	return tea.WithFilter(func(_ tea.Model, msg tea.Msg) tea.Msg {
		switch msg.(type) {
		case tea.KeyPressMsg, tea.MouseMsg:
			if resting := !timer.Reset(restAfter); resting {
				runtime.SetDefaultGOMAXPROCS()
				debug.SetGCPercent(usualGrowth)
			}
		}
		return msg
	})
}
