package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/refusal"
	"handoff-tui/monitor"
)

const (
	followEvery = 250 * time.Millisecond
	screenEvery = 2 * time.Second
	readChunk   = 4 << 20
)

type logsOptions struct {
	screen, follow bool
	tail           uint
}

func (a *app) logs() *cobra.Command {
	var o logsOptions
	c := &cobra.Command{
		Use:               "logs ID",
		Short:             "Print a session's clean log; `logs -` cleans a recording on stdin",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeIDs,
		RunE: a.do(func(ctx context.Context, args []string) error {
			if args[0] == "-" {
				return printRecording(ctx, o.tail)
			}
			return a.printLog(ctx, args[0], o)
		}),
	}
	c.Flags().BoolVar(&o.screen, "screen", false, "show its terminal instead of its conversation")
	c.Flags().BoolVarP(&o.follow, "follow", "f", false, "go on as it grows")
	c.Flags().UintVar(&o.tail, "tail", 0, "only the last `N` entries, or lines of a screen")
	return c
}

func printRecording(ctx context.Context, tail uint) error {
	recording, err := readStdin(ctx, ansi.MaxRecording)
	if err != nil {
		return err
	}
	printScreen(ansi.Replay([]byte(recording)), tail)
	return nil
}

func (a *app) printLog(ctx context.Context, query string, o logsOptions) error {
	r, err := monitor.Read(ctx, a.cfg, monitor.Options{}).Find(query)
	if err != nil {
		return err
	}
	s := r.Session
	if s == nil {
		return refusal.New(
			r.Name+" has no session in the registry, and so no log",
			"`handoff-tui status` lists those that have",
		)
	}
	if !o.screen && s.Backend.Transcript(s) == "" {
		printErr("it has no transcript, so this is its screen")
		o.screen = true
	}
	if o.screen {
		return followScreen(ctx, s, o)
	}
	return followTranscript(ctx, s, o)
}

func printScreen(s ansi.Screen, tail uint) {
	if s.Cut {
		printErr(ansi.CutWarning)
	}
	if tail > 0 && uint(len(s.Lines)) > tail {
		s.Lines = s.Lines[uint(len(s.Lines))-tail:]
	}
	for _, line := range s.Lines {
		fmt.Println(line)
	}
}

func followScreen(ctx context.Context, s *agent.Session, o logsOptions) error {
	var shown []string
	for {
		screen, err := s.Screen(ctx)
		if err != nil {
			return fmt.Errorf("only a live session under a running daemon has a screen (%w)", err)
		}
		if !slices.Equal(screen.Lines, shown) {
			printScreen(screen, o.tail)
		}
		shown = screen.Lines
		if !o.follow || !proc.Sleep(ctx, screenEvery) {
			return nil
		}
	}
}

// followTranscript streams, so that a transcript of any size costs the same memory.
func followTranscript(ctx context.Context, s *agent.Session, o logsOptions) error {
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	log := agent.Follower{Want: int(min(o.tail, math.MaxInt32)), Reach: math.MaxInt64 / 8}
	var printed, seenUntil time.Time
	for ctx.Err() == nil {
		outcome, err := log.Advance(s, readChunk)
		mayComeBack := o.follow && errors.Is(err, fs.ErrNotExist)
		if err != nil && !mayComeBack {
			return err
		}
		if outcome == agent.Reopened {
			seenUntil = printed
			log.Want = 0
		}
		atEnd := outcome == agent.Unchanged
		var entries []agent.Entry
		if err == nil {
			entries = log.Transcript.Take(atEnd && !o.follow)
		}
		for _, e := range entries {
			if seenUntil.IsZero() || e.At.After(seenUntil) {
				printed = e.At
				_, _ = out.WriteString(entryLine(e))
			}
		}
		if !atEnd {
			continue
		}
		if err := out.Flush(); err != nil || !o.follow {
			return err
		}
		proc.Sleep(ctx, followEvery)
	}
	return out.Flush()
}

func entryLine(e agent.Entry) string {
	text := e.Text
	switch e.Kind {
	case agent.Call:
		text = e.Brief()
	case agent.Prompt:
		text = "> " + text
	case agent.APIError:
		text = "error: " + text
	case agent.Notice:
		text = "(" + text + ")"
	}
	return e.At.Local().Format(time.TimeOnly) + "  " + strings.ReplaceAll(text, "\n", "\n          ") + "\n"
}
