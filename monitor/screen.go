package monitor

import (
	"context"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/claude"
	"handoff-tui/internal/config"
	"handoff-tui/internal/proc"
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
			sample.Tokens = crc32.Update(
				sample.Tokens,
				crc32.IEEETable,
				[]byte(words[max(slices.IndexFunc(words, isTokens)-1, 0)]),
			)
		}
	}
	if len(earlier.Lines) > 0 && (changed > spinnerLines || sample.Tokens != earlier.Tokens) {
		sample.Moved = now
	}
	return sample
}

func isTokens(word string) bool { return strings.HasPrefix(word, "tokens") }

// screenErrand looks at a silent session at each third of the time that would make it stalled, so that two looks have
// been compared before that time is up.
func (c *logChannel) screenErrand(cfg config.Config, r *Row, at Circumstances, oneShot bool) errand {
	every := max(at.StallAfter/3, time.Second)
	looked := at.Now.Sub(c.screen.At) < every || oneShot && !c.screen.At.IsZero()
	if looked || !awaitsModel(r) || at.Daemon.State != DaemonUp || at.Now.Sub(quietSince(r, at)) < every {
		return nil
	}
	id, written := r.ID, r.Log.Last.At
	cache := cacheFile[screenSample](cachePath(cfg, "screen", id))
	return func(ctx context.Context) func() {
		sample := cache.load()
		if time.Since(sample.At).Abs() >= every {
			if sample.At.Before(written) || time.Since(sample.At) > 2*at.StallAfter { // too old to compare with
				sample.Lines = nil
				sample = sample.look(ctx, cfg.CLI, id)
				proc.Sleep(ctx, secondLook)
			}
			sample = sample.look(ctx, cfg.CLI, id)
			cache.store(sample)
			expire(cfg, "screen", 24*time.Hour)
		}
		return func() { c.screen = sample }
	}
}

func awaitsModel(r *Row) bool {
	return (r.Verdict == Working || r.Verdict == Stalled) && r.Live() && !r.Session.Frozen && r.Log.Path != "" &&
		!r.Log.InTool()
}

func (earlier screenSample) look(ctx context.Context, cli claude.CLI, id string) screenSample {
	screen, err := cli.Screen(ctx, id)
	if err != nil {
		earlier.At = time.Now()
		return earlier
	}
	return earlier.next(screen, time.Now())
}
