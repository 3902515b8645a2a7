package tui

import (
	"context"
	"errors"
	"os"
	"sync/atomic"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"golang.org/x/term"

	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/role"
	"handoff-tui/monitor"
	"handoff-tui/relay/chain"
	"handoff-tui/relay/supervise"
)

// framesPerSecond bounds the wait between a key and its frame. After each change the renderer wakes this often for
// half a second, so more would cost more than the drawing does.
const framesPerSecond = 60

// Run shows the dashboard until the user quits or the context ends. A label is shown in the header. The error names
// every action that was interrupted by the end, or failed while the dashboard waited for it.
func Run(ctx context.Context, cfg config.Config, label string) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	options := monitor.Everything()
	options.Handoffs = chain.List
	options.Activity, options.Supervised = true, !cfg.ReadOnly
	watcher := monitor.Watch(ctx, cfg, options)
	snapshots := watcher.Subscribe()
	output := &terminal{terminalFile: os.Stdout}
	screen := &earlyScreen{terminal: output, profile: colorprofile.Env(cfg.Env)} // asking tmux would take too long

	local := localClient{settings: &atomic.Pointer[config.Config]{}, monitor: watcher, terminal: output}
	local.settings.Store(&cfg)
	m := newModel(ctx, cfg, local, <-snapshots)
	m.label, m.showEarly = label, screen.show
	m.here, _ = git.Locate(cfg.Dir)
	m.width, m.height, _ = term.GetSize(int(os.Stdout.Fd()))
	program := tea.NewProgram(m,
		tea.WithContext(ctx),
		tea.WithOutput(screen),
		tea.WithoutSignalHandler(),
		tea.WithFPS(framesPerSecond),
		tea.WithEnvironment(cfg.Env),
		tea.WithColorProfile(screen.profile),
		restWhenLeftAlone(),
	)
	m.send = func(u update) { program.Send(u) }

	m.goroutines.Go(func() {
		for s := range snapshots {
			program.Send(s)
		}
	})
	// Sending blocks during an attach, and the next alert must not wait for that.
	showError := func(err error) { go m.send(func() { m.flash(err.Error(), danger) }) }
	takeSettings := func(edited config.Config) {
		local.settings.Store(&edited)
		go m.send(func() { m.takeSettings(local.cfg(), cfg.Settings) })
	}
	alerts := supervise.Output{Terminal: output.outOfBand(), Error: showError, Settings: takeSettings}
	var left error // that no supervisor could be left behind
	m.goroutines.Go(func() { left = supervise.Run(ctx, cfg, role.Dashboard, watcher, alerts) })

	_, err := program.Run()
	screen.leave()
	if errors.Is(err, tea.ErrProgramKilled) && ctx.Err() != nil {
		err = nil
	}
	cancel()
	watcher.Wait()
	err = errors.Join(err, m.shutDown())
	return errors.Join(err, left)
}
