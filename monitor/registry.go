package monitor

import (
	"context"
	"errors"
	"slices"
	"time"

	"handoff-tui/internal/claude"
	"handoff-tui/internal/config"
	"handoff-tui/internal/filestamp"
)

// Registry is the registry channel.
type Registry struct {
	Err        error     // it cannot be read at all
	Trouble    string    // a file does not decode
	Referee    string    // why the CLI could not be asked
	Missing    bool      // there is no claude program
	Checked    time.Time // when the CLI was last asked
	Distrusted bool      // the files disagreed with the CLI, which is polled instead
	Dialogs    []int     // the pids of workers that show a dialog
	Workers    []claude.Worker
}

// ruling is the referee's last word, shared through the cache.
type ruling struct {
	Binary     filestamp.Stamp
	At         time.Time
	Trouble    string
	Distrusted bool
	Err        string
}

// registryChannel reads the files, and has `claude agents --json --all` referee them.
type registryChannel struct {
	cfg      config.Config
	files    claude.Registry
	cache    cacheFile[ruling]
	ruling   ruling
	binary   filestamp.Stamp
	missing  error
	trouble  string
	listed   []claude.Listed // the CLI's answer, while it is the one that counts
	listedAt time.Time
}

func newRegistryChannel(cfg config.Config) *registryChannel {
	c := &registryChannel{cfg: cfg, files: claude.Registry{Home: cfg.CLI.Home}, cache: cacheFile[ruling](cachePath(cfg, "referee", string(cfg.CLI.Home)))}
	c.ruling = c.cache.load()
	return c
}

func (c *registryChannel) read(all, daemonAlive bool) ([]*claude.Session, Registry) {
	if all {
		var path string
		path, c.missing = c.cfg.CLI.Path()
		c.binary = filestamp.Of(path)
	}
	listing := c.files.Read(all, daemonAlive)
	trouble := listing.Trouble
	for _, s := range listing.Sessions {
		if s.Err != nil {
			trouble = errors.Join(trouble, s.Err)
		}
	}
	r := Registry{Err: listing.Err, Trouble: text(trouble), Referee: c.ruling.Err, Checked: c.ruling.At, Dialogs: listing.Dialogs, Workers: listing.Workers}
	if c.missing != nil {
		r.Referee, r.Missing = c.missing.Error(), true
	}
	c.trouble = text(errors.Join(listing.Err, trouble))
	sessions := listing.Sessions
	if c.ruling.Distrusted && !c.listedAt.IsZero() {
		r.Distrusted, r.Err = true, nil
		if c.ruling.Err != "" {
			r.Err = errors.New(c.ruling.Err)
		}
		sessions = overrule(sessions, c.listed)
	}
	return oncePerConversation(sessions), r
}

func text(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

// overrule takes the CLI's rows, and keeps the corrupt jobs that it leaves out.
func overrule(files []*claude.Session, listed []claude.Listed) []*claude.Session {
	rest := byID(files)
	sessions := make([]*claude.Session, 0, len(listed))
	for _, l := range listed {
		sessions = append(sessions, l.Over(rest[l.ID]))
		delete(rest, l.ID)
	}
	for _, s := range files {
		if rest[s.ID] != nil && s.Err != nil {
			sessions = append(sessions, s)
		}
	}
	return sessions
}

func byID(sessions []*claude.Session) map[string]*claude.Session {
	index := make(map[string]*claude.Session, len(sessions))
	for _, s := range sessions {
		index[s.ID] = s
	}
	return index
}

// oncePerConversation keeps the live one, else the later one, of two entries that share a session id.
func oncePerConversation(sessions []*claude.Session) []*claude.Session {
	at := make(map[string]int, len(sessions))
	kept := sessions[:0]
	for _, s := range sessions {
		if i, seen := at[s.SessionID]; !seen || s.SessionID == "" {
			at[s.SessionID], kept = len(kept), append(kept, s)
		} else if other := kept[i]; s.Live() && !other.Live() || s.Live() == other.Live() && s.Updated.After(other.Updated) {
			kept[i] = s
		}
	}
	return kept
}

func (c *registryChannel) errand(d Daemon, now time.Time, oneShot bool) errand {
	last := c.ruling
	// The CLI would wait 5 s for a frozen daemon, and would create a config folder that is missing.
	if c.missing != nil || d.State == DaemonFrozen {
		return nil
	}
	due := last.Binary != c.binary || now.Sub(last.At).Abs() >= refereeEvery || (c.trouble != "" && c.trouble != last.Trouble)
	poll := last.Distrusted && (c.listedAt.IsZero() || !oneShot && now.Sub(c.listedAt) >= distrustEvery)
	if !due && !poll || !filestamp.Of(c.cfg.CLI.Home.Path()).Exists() {
		return nil
	}
	next := ruling{Binary: c.binary, At: now, Trouble: c.trouble}
	// Distrust lasts as long as the dashboard does. A one-shot command has only the stamp, and gives the files a new trial.
	trial := due && (!last.Distrusted || c.listedAt.IsZero() || last.Binary != c.binary)
	return func(ctx context.Context) func() {
		var listed []claude.Listed
		var err error
		if next.Distrusted = true; trial {
			listed, next.Distrusted, err = referee(ctx, c.cfg.CLI)
		} else {
			listed, err = c.cfg.CLI.Agents(ctx)
		}
		if next.Err = text(err); !due {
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
	if err != nil || len(first) == 0 || !pause(ctx, secondLook) {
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

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
