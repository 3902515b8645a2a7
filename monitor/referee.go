package monitor

import (
	"context"
	"slices"
	"time"

	"handoff-tui/internal/claude"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/proc"
)

// errand asks the CLI: as the referee when that is due, and as the registry once the files are distrusted.
func (c *registryChannel) errand(d Daemon, now time.Time, oneShot bool) errand {
	last := c.ruling
	// The CLI would wait 5 s for a frozen daemon, and would create a config folder that is missing.
	if c.missing != nil || d.State == DaemonFrozen {
		return nil
	}
	due := last.Binary != c.binary || now.Sub(last.At).Abs() >= refereeEvery ||
		(c.trouble != "" && c.trouble != last.Trouble)
	poll := last.Distrusted && (c.listedAt.IsZero() || !oneShot && now.Sub(c.listedAt) >= distrustEvery)
	if !due && !poll || !filestamp.Of(c.cfg.CLI.Home.Path()).Exists() {
		return nil
	}
	next := ruling{Binary: c.binary, At: now, Trouble: c.trouble}
	// Distrust lasts as long as the dashboard does. A one-shot command has only the stamp, and gives the files a new
	// trial.
	trial := due && (!last.Distrusted || c.listedAt.IsZero() || last.Binary != c.binary)
	return func(ctx context.Context) func() {
		var listed []claude.Listed
		var err error
		if next.Distrusted = true; trial {
			listed, next.Distrusted, err = referee(ctx, c.cfg.CLI)
		} else {
			listed, err = c.cfg.CLI.Agents(ctx)
		}
		if next.Err = errText(err); !due {
			next.At = last.At
		} else if ctx.Err() == nil {
			c.cache.store(next)
		}
		return func() {
			c.ruling, c.listedAt = next, time.Now()
			if !next.Distrusted {
				c.listed = nil
			} else if err == nil {
				c.listed = listed
			}
		}
	}
}

// referee reports whether the files and the CLI disagree about one session twice running.
func referee(ctx context.Context, cli claude.CLI) ([]claude.Listed, bool, error) {
	files, prober := claude.Registry{Home: cli.Home}, claude.Prober{Home: cli.Home}
	look := func() ([]claude.Listed, []string, error) {
		before := files.Read(true, prober.Lock().Alive).Sessions
		listed, err := cli.Agents(ctx)
		after := disputed(files.Read(true, prober.Lock().Alive).Sessions, listed)
		// A session that changed during the call agrees with one of the two readings.
		return listed, common(disputed(before, listed), after), err
	}
	listed, first, err := look()
	if err != nil || len(first) == 0 || !proc.Sleep(ctx, secondLook) {
		return listed, false, err
	}
	listed, second, err := look()
	return listed, err == nil && len(common(first, second)) > 0, err
}

func disputed(files []*claude.Session, listed []claude.Listed) []string {
	rest := byID(files)
	var ids []string
	for _, l := range listed {
		if s := rest[l.ID]; s == nil || !l.Agrees(s) {
			ids = append(ids, l.ID)
		}
		delete(rest, l.ID)
	}
	for id, s := range rest {
		twin := slices.ContainsFunc(listed, func(l claude.Listed) bool { return l.SessionID == s.SessionID })
		if s.Err == nil && !twin {
			ids = append(ids, id)
		}
	}
	return ids
}

func common(a, b []string) []string {
	return slices.DeleteFunc(a, func(id string) bool { return !slices.Contains(b, id) })
}
