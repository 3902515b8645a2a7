package monitor

import (
	"errors"
	"slices"
	"time"

	"handoff-tui/internal/claude"
	"handoff-tui/internal/config"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/secret"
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

func (r Registry) equal(other Registry) bool {
	return errText(r.Err) == errText(other.Err) && r.Trouble == other.Trouble && r.Referee == other.Referee && r.Distrusted == other.Distrusted &&
		r.Checked.Equal(other.Checked) && slices.Equal(r.Dialogs, other.Dialogs) &&
		slices.Equal(r.Workers, other.Workers)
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
	finished map[overruled]*claude.Session // so that those rows keep their pointers, and their logs are not read again
}

type overruled struct {
	listed claude.Listed
	files  *claude.Session
}

func newRegistryChannel(cfg config.Config) *registryChannel {
	c := &registryChannel{
		cfg:   cfg,
		files: claude.Registry{Home: cfg.CLI.Home},
		cache: cacheFile[ruling](cachePath(cfg, "referee", string(cfg.CLI.Home))),
	}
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
	r := Registry{
		Err:     listing.Err,
		Trouble: errText(trouble),
		Referee: c.ruling.Err,
		Checked: c.ruling.At,
		Dialogs: listing.Dialogs,
		Workers: listing.Workers,
	}
	if c.missing != nil {
		r.Referee, r.Missing = c.missing.Error(), true
	}
	c.trouble = errText(errors.Join(listing.Err, trouble))
	sessions := listing.Sessions
	if c.ruling.Distrusted && !c.listedAt.IsZero() && c.missing == nil {
		r.Distrusted, r.Err = true, nil
		if c.ruling.Err != "" {
			r.Err = errors.New(c.ruling.Err)
		}
		sessions = c.overrule(sessions)
	}
	return oncePerConversation(sessions), r
}

func errText(err error) string {
	if err == nil {
		return ""
	}
	return secret.Mask(err.Error())
}

// overrule takes the CLI's rows, and keeps the corrupt jobs that it leaves out.
func (c *registryChannel) overrule(files []*claude.Session) []*claude.Session {
	rest, known := byID(files), c.finished
	sessions := make([]*claude.Session, 0, len(c.listed))
	c.finished = map[overruled]*claude.Session{}
	for _, l := range c.listed {
		key := overruled{l, rest[l.ID]}
		s := known[key]
		if s == nil {
			s = l.Over(key.files)
		}
		if sessions = append(sessions, s); !s.Live() {
			c.finished[key] = s
		}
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
