// Package tui is the dashboard. It only presents: what it shows comes from monitor, and what it does goes through the
// same code as the commands.
//
// Update and View do no I/O. Monitoring, rescue and alerts run outside Bubble Tea, which stops while an attach or an
// editor has the terminal. All text passes through one function on its way to the screen.
package tui

import (
	"context"
	"errors"
	"os"
	"sync"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"golang.org/x/term"

	"handoff-tui/internal/config"
	"handoff-tui/monitor"
	"handoff-tui/relay"
)

// framesPerSecond bounds the wait between a key and its frame. After each change the renderer wakes this often for
// half a second, so more would cost more than the drawing does.
const framesPerSecond = 60

// Run shows the dashboard until the user quits or the context ends. A label is shown in the header.
func Run(ctx context.Context, cfg config.Config, label string) error {
	ctx, cancel := context.WithCancel(ctx)
	want := monitor.Everything()
	want.Handoffs = true
	watcher := monitor.Watch(ctx, cfg, want)
	snapshots := watcher.Subscribe()

	var work sync.WaitGroup
	defer work.Wait()
	defer watcher.Wait()
	defer cancel()
	m := newModel(ctx, cfg, <-snapshots, &work)
	m.label, m.watcher = label, watcher
	m.width, m.height, _ = term.GetSize(int(os.Stdout.Fd()))
	// The profile comes from the environment alone, since asking tmux would delay the first frame.
	program := tea.NewProgram(m, tea.WithContext(ctx), tea.WithoutSignalHandler(), tea.WithFPS(framesPerSecond),
		tea.WithEnvironment(cfg.Env), tea.WithColorProfile(colorprofile.Env(cfg.Env)))
	m.send = func(u update) { program.Send(u) }

	work.Go(func() {
		for s := range snapshots {
			program.Send(s)
		}
	})
	work.Go(func() {
		relay.Keep(ctx, cfg, watcher, os.Stdout, func(err error) {
			go m.send(func(m *model) tea.Cmd { return m.flash(err.Error(), danger) })
		})
	})
	_, err := program.Run()
	if m.clock.Stop(); errors.Is(err, tea.ErrProgramKilled) && ctx.Err() != nil {
		return nil
	}
	return err
}
