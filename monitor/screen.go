package monitor

import (
	"context"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/config"
)

// While the model writes a long answer, no file of the session changes. So before a quiet session is called stalled,
// its screen is compared with an earlier look. The screen can only clear a session, never condemn one.

// spinnerLines is how many lines of a screen change with no progress: the spinner, and the tip below it.
const spinnerLines = 2

// screenSample is one look at a screen, without its text.
type screenSample struct {
	At     time.Time
	Lines  []uint32
	Tokens uint32    // the spinner's count, which grows while the model thinks or writes a tool's input
	Moved  time.Time // the last look that showed progress
}

func (earlier screenSample) next(screen ansi.Screen, now time.Time) screenSample {
	sample := screenSample{At: now, Moved: earlier.Moved}
	changed := 0
	for i, line := range screen.Lines {
		sum := crc32.ChecksumIEEE([]byte(line))
		if sample.Lines = append(sample.Lines, sum); i >= len(earlier.Lines) || earlier.Lines[i] != sum {
			changed++
		}
		if words := strings.Fields(line); slices.ContainsFunc(words, isTokens) {
			sample.Tokens = crc32.Update(sample.Tokens, crc32.IEEETable, []byte(words[max(slices.IndexFunc(words, isTokens)-1, 0)]))
		}
	}
	if len(earlier.Lines) > 0 && (changed > spinnerLines || sample.Tokens != earlier.Tokens) {
		sample.Moved = now
	}
	return sample
}

func isTokens(word string) bool { return strings.HasPrefix(word, "tokens") }

// screenErrand looks at a session that has been silent for half of the time that would make it stalled.
func (c *logChannel) screenErrand(cfg config.Config, r *Row, at Circumstances) errand {
	half := max(at.StallAfter/2, time.Second)
	suspect := r.Verdict == Working || r.Verdict == Stalled
	if !suspect || !r.Live() || r.Session.Frozen || r.Log.Path == "" || r.Log.InTool() || at.Daemon.State != DaemonUp ||
		at.Now.Sub(quietSince(r, at)) < half || at.Now.Sub(c.screen.At) < half {
		return nil
	}
	id, written := r.ID, r.Log.Last.At
	cache := cacheFile[screenSample](cachePath(cfg, "screen", id))
	return func(ctx context.Context) func() {
		sample := cache.load()
		if time.Since(sample.At).Abs() >= half {
			looks := 1
			if sample.At.Before(written) || time.Since(sample.At) > 4*half { // too old to compare with
				sample.Lines, looks = nil, 2
			}
			for i := range looks {
				if i > 0 {
					pause(ctx, secondLook)
				}
				if screen, err := cfg.CLI.Screen(ctx, id); err == nil {
					sample = sample.next(screen, time.Now())
				}
			}
			sample.At = time.Now()
			cache.store(sample)
		}
		return func() { c.screen = sample }
	}
}
