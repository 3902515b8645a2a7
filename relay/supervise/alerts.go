package supervise

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/config"
	"handoff-tui/internal/proc"
	"handoff-tui/monitor"
)

const alertTimeout = 30 * time.Second

// cursor is the sequence number of the last event that was seen.
type cursor int

// newAlerts gives the alerts that have come since the last call.
func (c *cursor) newAlerts(s *monitor.Snapshot) []monitor.Event {
	events, seq := s.Since(int(*c))
	*c = cursor(seq)
	return slices.DeleteFunc(slices.Clone(events), func(e monitor.Event) bool { return !e.Alert })
}

// alertCommand runs the user's command for each alert. Every process sees each alert for itself, so the first to take
// the lock keeps it until it ends.
type alertCommand struct {
	cursor
	cfg    config.Config
	report func(error)
	unlock func() // nil while another process has the duty
}

func (a *alertCommand) check(ctx context.Context, s *monitor.Snapshot, _ time.Time) {
	alerts := a.newAlerts(s)
	if a.unlock == nil {
		unlock, ours := tryLock(a.cfg, "alerts")
		if !ours {
			return
		}
		a.unlock = unlock
	}
	for _, e := range alerts {
		if err := a.run(ctx, e); err != nil && ctx.Err() == nil {
			a.report(fmt.Errorf("alert_command failed: %w", err))
		}
	}
}

func (a *alertCommand) release() {
	if a.unlock != nil {
		a.unlock()
	}
}

func (a *alertCommand) run(ctx context.Context, e monitor.Event) error {
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	_, err = proc.Run(ctx, proc.Command{
		Path:    a.cfg.AlertCommand[0],
		Args:    a.cfg.AlertCommand[1:],
		Env:     a.cfg.Env,
		Stdin:   bytes.NewReader(append(line, '\n')),
		Timeout: alertTimeout,
	})
	return err
}

// notifier rings its own terminal, and so needs no lock.
type notifier struct {
	cursor
	terminal io.Writer
	inTmux   bool
}

func (n *notifier) check(_ context.Context, s *monitor.Snapshot, _ time.Time) {
	for _, e := range n.newAlerts(s) {
		_, _ = io.WriteString(n.terminal, n.notification(e))
	}
}

// notification is the terminal's desktop notification, then its bell.
func (n *notifier) notification(e monitor.Event) string {
	const longest = 200
	message := []rune(ansi.Line(e.String()))
	sequence := "\x1b]9;handoff-tui: " + string(message[:min(len(message), longest)]) + "\x1b\\"
	if n.inTmux {
		sequence = "\x1bPtmux;" + strings.ReplaceAll(sequence, "\x1b", "\x1b\x1b") + "\x1b\\"
	}
	return sequence + "\a"
}
