package monitor

import (
	"time"

	"handoff-tui/internal/cache"
)

// sleepGap is the pause from which the machine is taken to have slept.
const sleepGap = 30 * time.Second

// sleepDetector knows when the machine last woke, since quiet is not counted across a sleep.
type sleepDetector struct {
	cache cache.File[awake]
	awake
	checked time.Time
}

// awake is shared through the cache, so that a one-shot command too can tell that the machine has slept.
type awake struct {
	Slept time.Duration
	Woke  time.Time
}

func newSleepDetector(folder cache.Folder) sleepDetector {
	return sleepDetector{cache: cache.For[awake](folder, "awake", "")}
}

// read is given how long the kernel says that the machine has been suspended. A watcher makes a pass every second or
// two, so to it a long gap says the same, also where the kernel does not know, as in a paused virtual machine.
func (d *sleepDetector) read(now time.Time, slept time.Duration, watching bool) time.Time {
	first, wallClock := d.checked.IsZero(), now.Round(0)
	if watching && !first && wallClock.Sub(d.checked) > sleepGap {
		d.Woke = now
	}
	d.checked = wallClock
	if !first && (slept-d.Slept).Abs() <= sleepGap {
		return d.Woke
	}
	known := d.cache.Load()
	if (slept - known.Slept).Abs() > sleepGap {
		if slept > known.Slept {
			known.Woke = now
		}
		known.Slept = slept
		d.cache.Store(known)
	}
	d.awake = awake{slept, latest(d.Woke, known.Woke)}
	return d.Woke
}
