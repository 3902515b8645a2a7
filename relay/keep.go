package relay

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/claude"
	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/secret"
	"handoff-tui/monitor"
)

const (
	maxRescues   = 3
	rescueWindow = 10 * time.Minute
	rescueRetry  = 3 * time.Second
	alertTimeout = 30 * time.Second
)

// Keep rescues orphans and raises alerts until the monitor ends. Neither waits for the other, nor for a screen, so both
// go on while the user is attached or in an editor. The bell and notifications go to terminal, which may be nil; an
// alert command that fails is reported to trouble.
func Keep(ctx context.Context, cfg config.Config, m *monitor.Monitor, terminal io.Writer, trouble func(error)) {
	var group sync.WaitGroup
	defer group.Wait()
	group.Go(func() { Rescue(ctx, cfg, m) })
	if len(cfg.AlertCommand) > 0 {
		group.Go(func() {
			eachAlert(m, func(e monitor.Event) {
				if err := runAlertCommand(ctx, cfg, e); err != nil && ctx.Err() == nil {
					trouble(fmt.Errorf("alert_command failed: %w", err))
				}
			})
		})
	}
	if cfg.Notify && terminal != nil {
		group.Go(func() {
			inTmux := cfg.Env.Get("TMUX") != ""
			eachAlert(m, func(e monitor.Event) { _, _ = io.WriteString(terminal, notification(e, inTmux)) })
		})
	}
}

func eachAlert(m *monitor.Monitor, raise func(monitor.Event)) {
	seq := 0
	for s := range m.Subscribe() {
		var events []monitor.Event
		events, seq = s.Since(seq)
		for _, e := range events {
			if e.Alert {
				raise(e)
			}
		}
	}
}

func runAlertCommand(ctx context.Context, cfg config.Config, e monitor.Event) error {
	line, err := json.Marshal(e)
	if err == nil {
		_, err = proc.Run(ctx, proc.Command{
			Path: cfg.AlertCommand[0], Args: cfg.AlertCommand[1:], Env: cfg.Env,
			Stdin: bytes.NewReader(append(line, '\n')), Timeout: alertTimeout,
		})
	}
	return err
}

// notification is the terminal's desktop notification, then its bell.
func notification(e monitor.Event, tmux bool) string {
	text := []rune(ansi.Line(e.String()))
	sequence := "\x1b]9;handoff-tui: " + string(text[:min(len(text), 200)]) + "\x1b\\"
	if tmux {
		sequence = "\x1bPtmux;" + strings.ReplaceAll(sequence, "\x1b", "\x1b\x1b") + "\x1b\\"
	}
	return sequence + "\a"
}

// Rescue starts a new daemon whenever one crashes under live workers, until the monitor ends.
func Rescue(ctx context.Context, cfg config.Config, m *monitor.Monitor) {
	r := rescuer{cfg: cfg}
	for s := range m.Subscribe() {
		if cfg.Rescue && !cfg.ReadOnly && s.Daemon.Crashed() && s.Daemon.Orphans > 0 && r.attempt(ctx, s) {
			m.Refresh()
		}
	}
}

type rescuer struct {
	cfg    config.Config
	own    []monitor.Rescue // in case the shared list cannot be written
	gaveUp int              // the pid of the last daemon that was not replaced
}

// attempt starts a new daemon unless another of our processes is doing so, and reports whether it has news.
func (r *rescuer) attempt(ctx context.Context, s *monitor.Snapshot) bool {
	home := r.cfg.CLI.Home
	unlock, err := ledger.Ledger(r.cfg.StateDir).TryLock("rescue " + string(home))
	if errors.Is(err, ledger.ErrLocked) {
		return false
	} else if err == nil {
		defer unlock()
	}
	if lock := (&claude.Prober{Home: home}).Lock(); !lock.Present || lock.Alive {
		return false
	}
	earlier := monitor.Rescues(r.cfg)
	if len(earlier) < len(r.own) {
		earlier = r.own
	}
	recent := slices.DeleteFunc(slices.Clone(earlier), func(e monitor.Rescue) bool {
		return e.Workers == 0 || time.Since(e.At) > rescueWindow
	})
	note := monitor.Rescue{Workers: s.Daemon.Orphans}
	switch n := len(recent); {
	case n >= maxRescues && r.gaveUp == s.Daemon.PID,
		n > 0 && recent[n-1].Err != "" && time.Since(recent[n-1].At) < rescueRetry:
		return false
	case n >= maxRescues:
		r.gaveUp = s.Daemon.PID
		note = monitor.Rescue{
			Err: "three were made in ten minutes, so this one is left to you: run `claude agents` now",
		}
	default:
		orphan := s.Rows[max(slices.IndexFunc(s.Rows, (*monitor.Row).Live), 0)]
		if err := r.cfg.CLI.StartDaemon(ctx, folder(r.cfg, orphan.Session)); err != nil {
			note.Err = secret.Mask(ansi.Line(err.Error()))
		}
	}
	note.At = time.Now()
	r.own = append(r.own[max(len(r.own)-maxRescues, 0):], note)
	monitor.NoteRescue(r.cfg, note)
	return true
}
