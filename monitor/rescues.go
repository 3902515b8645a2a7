package monitor

import (
	"time"

	"handoff-tui/internal/config"
	"handoff-tui/internal/text"
)

// Rescue is one attempt, by any of our processes, to save the workers of a crashed daemon.
type Rescue struct {
	At      time.Time
	Workers int
	Err     string `json:",omitempty"`
}

func (r Rescue) String() string {
	if r.Err != "" {
		return "the daemon crashed and the rescue failed: " + r.Err
	}
	return "the daemon crashed; a new one adopted " + text.Count(r.Workers, "session")
}

func rescueFile(cfg config.Config) cacheFile[[]Rescue] {
	return cacheFile[[]Rescue](cachePath(cfg, "rescues", string(cfg.CLI.Home)))
}

// Rescues lists the latest attempts, oldest first.
func Rescues(cfg config.Config) []Rescue { return rescueFile(cfg).load() }

// NoteRescue makes an attempt known to every dashboard and command.
func NoteRescue(cfg config.Config, r Rescue) {
	const kept = 9
	earlier := Rescues(cfg)
	rescueFile(cfg).store(append(earlier[max(len(earlier)-kept, 0):], r))
}
