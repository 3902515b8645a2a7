package supervise

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/activity"
	"handoff-tui/internal/config"
	"handoff-tui/internal/proc"
	"handoff-tui/monitor"
)

const alertTimeout = 30 * time.Second

// raiseAlerts runs the user's command for each alert in the queue. An alert leaves the queue just before its command
// starts, and that command outlives a kill of ours.
func (v *supervisor) raiseAlerts(cfg config.Config) {
	for v.work.Err() == nil {
		e, ok := v.changes.takeAlert(v.work)
		if !ok {
			return
		}
		if len(cfg.AlertCommand) == 0 || time.Since(e.At) > staleAlert {
			continue
		}
		if err := runAlertCommand(v.work, cfg, e); err != nil && v.work.Err() == nil {
			v.report(fmt.Errorf("alert_command failed: %w", err))
			entry := activity.Entry{Kind: activity.Alert, Text: "alert_command failed", Reason: err.Error(), Failed: true}
			activity.For(cfg).Note(v.work, entry)
		}
	}
}

func runAlertCommand(ctx context.Context, cfg config.Config, e monitor.Event) error {
	line, err := json.Marshal(e)
	if err != nil {
		return err
	}
	_, err = proc.Run(ctx, proc.Command{
		Path:    cfg.AlertCommand[0],
		Args:    cfg.AlertCommand[1:],
		Env:     cfg.Env,
		Stdin:   bytes.NewReader(append(line, '\n')),
		Timeout: alertTimeout,
	})
	return err
}

// ring rings this process's own terminal for each alert, whoever supervises.
func ring(snapshots <-chan *monitor.Snapshot, wanted *atomic.Bool, terminal io.Writer, inTmux bool) {
	seq := 0
	for s := range snapshots {
		var events []monitor.Event
		events, seq = s.Since(seq)
		for _, e := range events {
			if e.Alert && wanted.Load() {
				_, _ = io.WriteString(terminal, notification(e, inTmux))
			}
		}
	}
}

// notification is the terminal's desktop notification, then its bell.
func notification(e monitor.Event, inTmux bool) string {
	const longest = 200
	message := []rune(ansi.Line(e.String()))
	sequence := "\x1b]9;handoff-tui: " + string(message[:min(len(message), longest)]) + "\x1b\\"
	if inTmux {
		sequence = "\x1bPtmux;" + strings.ReplaceAll(sequence, "\x1b", "\x1b\x1b") + "\x1b\\"
	}
	return sequence + "\a"
}
