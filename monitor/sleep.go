package monitor

import (
	"time"
)

// sleepChannel knows when the machine last woke, since quiet is not counted across a sleep.
type sleepChannel struct {
	cache cacheFile[awake]
	awake
	looked time.Time
}

// awake is shared through the cache, so that a one-shot command too can tell that the machine has slept.
type awake struct {
	Slept time.Duration
	Woke  time.Time
}

// read is given how long the kernel says that the machine has been suspended. A watcher passes every second, so to it
// a long gap says the same, also where the kernel does not know, as in a paused virtual machine.
func (c *sleepChannel) read(now time.Time, slept time.Duration, watching bool) time.Time {
	first := c.looked.IsZero()
	if watching && !first && now.Round(0).Sub(c.looked) > sleepGap {
		c.Woke = now
	}
	if c.looked = now.Round(0); first || (slept-c.Slept).Abs() > sleepGap {
		known := c.cache.load()
		if (slept - known.Slept).Abs() > sleepGap {
			if slept > known.Slept {
				known.Woke = now
			}
			known.Slept = slept
			c.cache.store(known)
		}
		c.awake = awake{slept, latest(c.Woke, known.Woke)}
	}
	return c.Woke
}
