package logs

import (
	"context"
	"hash/crc32"
	"runtime/debug"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/cache"
	"handoff-tui/internal/config"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/task"
)

// While the model writes a long answer, no file of the session changes. So before a quiet session is called stalled,
// its screen is compared with an earlier sample. The screen can show progress, and never counts against a session.

// spinnerLines is how many lines of a screen change with no progress: the spinner, and the tip below it.
const spinnerLines = 2

// screenSample is one look at a screen, without its text.
type screenSample struct {
	At       time.Time
	Lines    []uint32
	Progress uint32    // see agent.Terminal
	Moved    time.Time // the last sample that showed progress
}

// ScreenTask samples the screen of a session that waits for the model and has been quiet for a while. It does so at
// each third of the time that would make the session stalled, so that two samples are compared before that is up.
func (c *Channel) ScreenTask(cfg config.Config, quiet time.Duration, now time.Time, oneShot bool) task.Task {
	s, log := c.session, c.reading
	terminal, hasScreen := s.Backend.(agent.Terminal)
	every := max(cfg.StallAfter/3, time.Second)
	sampled := now.Sub(c.screen.At) < every || (oneShot && !c.screen.At.IsZero())
	awaitsModel := s.Live() && !s.Frozen && log.Path != "" && !log.InTool()
	if !hasScreen || sampled || !awaitsModel || quiet < every {
		return nil
	}
	file := cache.For[screenSample](cfg.Cache(), "screen", s.ID)
	return func(ctx context.Context) func() {
		sample := file.Load()
		if time.Since(sample.At).Abs() >= every {
			tooOld := sample.At.Before(log.Last.At) || time.Since(sample.At) > 2*cfg.StallAfter
			if tooOld {
				sample.Lines = nil
				sample = sample.again(ctx, terminal, s.ID)
				proc.Sleep(ctx, time.Second)
			}
			sample = sample.again(ctx, terminal, s.ID)
			file.Store(sample)
			cfg.Cache().Expire("screen", 24*time.Hour)
			if !oneShot {
				// Replaying a screen takes 12 MB, which a process with nothing else to do would keep for minutes.
				debug.FreeOSMemory()
			}
		}
		return func() { c.screen = sample }
	}
}

func (earlier screenSample) again(ctx context.Context, terminal agent.Terminal, id string) screenSample {
	screen, err := terminal.Screen(ctx, id)
	if err != nil {
		earlier.At = time.Now()
		return earlier
	}
	return earlier.next(screen, terminal.Progress(screen), time.Now())
}

func (earlier screenSample) next(screen ansi.Screen, progress uint32, now time.Time) screenSample {
	sample := screenSample{At: now, Progress: progress, Moved: earlier.Moved}
	changed := 0
	for i, line := range screen.Lines {
		sum := crc32.ChecksumIEEE([]byte(line))
		sample.Lines = append(sample.Lines, sum)
		if i >= len(earlier.Lines) || earlier.Lines[i] != sum {
			changed++
		}
	}
	if len(earlier.Lines) > 0 && (changed > spinnerLines || progress != earlier.Progress) {
		sample.Moved = now
	}
	return sample
}
