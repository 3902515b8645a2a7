package daemon

import (
	"time"

	"handoff-tui/internal/cache"
	"handoff-tui/internal/config"
	"handoff-tui/internal/text"
)

// Rescue is one attempt, by any of our processes, to save the sessions of a crashed daemon.
type Rescue struct {
	At      time.Time
	Agent   string   `json:",omitempty"` // "" in the attempts of earlier releases
	Killed  []string `json:",omitempty"` // the sessions that died with the daemon, and are to be continued
	Workers int      // 0 for a crash that was left to the user
	Err     string   `json:",omitempty"`
}

func (r Rescue) String() string {
	if r.Err != "" {
		return "the daemon crashed and the rescue failed: " + r.Err
	}
	if len(r.Killed) > 0 {
		return "the daemon crashed; a new one was started to continue " + text.Count(r.Workers, "session")
	}
	return "the daemon crashed; a new one adopted " + text.Count(r.Workers, "session")
}

// IsOf reports whether the attempt counts against a daemon.
func (r Rescue) IsOf(d Reading) bool { return r.Agent == "" || r.Agent == d.Agent }

// Rescues is the file that lists the latest attempts, oldest first.
func Rescues(cfg config.Config) cache.File[[]Rescue] {
	return cache.For[[]Rescue](cfg.Cache(), "rescues", cfg.Agents[0].Info().Home)
}

// NoteRescue makes an attempt known to every dashboard and command.
func NoteRescue(cfg config.Config, r Rescue) {
	const kept = 9
	earlier := Rescues(cfg).Load()
	Rescues(cfg).Store(append(earlier[max(len(earlier)-kept, 0):], r))
}
