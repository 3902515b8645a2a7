package claude

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/task"
	"handoff-tui/internal/text"
)

const (
	crossCheckEvery = 10 * time.Minute
	pollEvery       = 2 * time.Second // the CLI, once the files have proved wrong
	recheckAfter    = time.Second
)

// checkResult is the outcome of the last cross-check of the files against `claude agents --json --all`. All our
// processes share it through the cache.
type checkResult struct {
	Binary    filestamp.Stamp
	At        time.Time
	DecodeErr string // the fault in the files at that time, which need not be checked again
	UseCLI    bool
	Err       string
}

// SlowRead asks the CLI: to cross-check the files when that is due, and in their place once they have proved wrong.
func (c *source) SlowRead(o agent.SlowOptions) task.Task {
	last := c.check
	wanted := o.CrossCheck || last.UseCLI
	if c.missing != nil || !wanted {
		return nil
	}
	newFault := c.decodeErr != "" && c.decodeErr != last.DecodeErr
	due := last.Binary != c.binary || o.Now.Sub(last.At).Abs() >= crossCheckEvery || newFault
	stale := !o.OneShot && o.Now.Sub(c.listedAt) >= pollEvery
	poll := last.UseCLI && (c.listedAt.IsZero() || stale)
	if !due && !poll {
		return nil
	}
	if !filestamp.Of(c.Home.Path()).Exists() { // the CLI would create it
		return nil
	}
	next := checkResult{Binary: c.binary, At: o.Now, DecodeErr: c.decodeErr, UseCLI: true}
	// A dashboard that has fallen back on the CLI stays with it. A command gives the files a new trial.
	trial := due && (!last.UseCLI || c.listedAt.IsZero() || last.Binary != c.binary)
	known := c.files.lastRead()
	return func(ctx context.Context) func() {
		var listed []Listed
		var err error
		if trial {
			listed, next.UseCLI, err = crossCheck(ctx, c.CLI, known)
			slog.Debug("cross-check", "useCLI", next.UseCLI, "error", err)
		} else {
			listed, err = c.Agents(ctx)
		}
		next.Err = text.OfError(err)
		if !due {
			next.At = last.At
		} else if ctx.Err() == nil {
			c.checks.Store(next)
		}
		return func() {
			c.check, c.listedAt = next, time.Now()
			if !next.UseCLI {
				c.listed = nil
			} else if err == nil {
				c.listed = listed
			}
		}
	}
}

// lastRead lists the sessions as they were last read.
func (r *Registry) lastRead() []*Session {
	sessions := make([]*Session, 0, len(r.order))
	for _, s := range r.order {
		if s.job != nil && s.session != nil {
			sessions = append(sessions, s.session)
		}
	}
	return sessions
}

// crossCheck reports whether the files and the CLI disagree about one session twice running. The files are read again
// only if the CLI disputes the sessions that are known from them.
func crossCheck(ctx context.Context, cli CLI, known []*Session) ([]Listed, bool, error) {
	files, prober := Registry{Home: cli.Home}, Prober{Home: cli.Home}
	read := func() []*Session { return files.Read(true, prober.Process().Alive).Sessions }
	compare := func(before []*Session) ([]Listed, []string, error) {
		listed, err := cli.Agents(ctx)
		ids := disputed(before, listed)
		if len(ids) > 0 { // a session that changed during the call agrees with one of the two readings
			ids = common(ids, disputed(read(), listed))
		}
		return listed, ids, err
	}
	listed, first, err := compare(known)
	if err != nil || len(first) == 0 || !proc.Sleep(ctx, recheckAfter) {
		return listed, false, err
	}
	listed, second, err := compare(read())
	return listed, err == nil && len(common(first, second)) > 0, err
}

func disputed(files []*Session, listed []Listed) []string {
	rest := byID(files)
	var ids []string
	for _, l := range listed {
		if s := rest[l.ID]; s == nil || !l.Agrees(s) {
			ids = append(ids, l.ID)
		}
		delete(rest, l.ID)
	}
	for id, s := range rest {
		twin := slices.ContainsFunc(listed, func(l Listed) bool { return l.SessionID == s.SessionID })
		if s.Err == nil && !twin {
			ids = append(ids, id)
		}
	}
	return ids
}

func common(a, b []string) []string {
	return slices.DeleteFunc(a, func(id string) bool { return !slices.Contains(b, id) })
}
