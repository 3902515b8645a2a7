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
	"handoff-tui/internal/claude"
	"handoff-tui/internal/proc"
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
		Use: "logs ID", Short: "Print a session's clean log; `logs -` cleans a recording on stdin", Args: cobra.ExactArgs(1),
		ValidArgsFunction: completeIDs,
		RunE: a.do(func(ctx context.Context, args []string) error {
			if args[0] == "-" {
				recording, err := readStdin(ctx, ansi.MaxRecording)
				if err == nil {
					printScreen(ansi.Replay([]byte(recording)), o.tail)
				}
				return err
			}
			r, err := monitor.Read(ctx, a.cfg, monitor.Options{}).Find(args[0])
			if err != nil {
				return err
			}
			if r.Session == nil {
				return fmt.Errorf(
					"%s has no session in Claude Code's registry, and so no log: `handoff-tui status` lists those that have",
					r.Name,
				)
			}
			if a.cfg.CLI.Home.FindTranscript(r.Session) == "" && !o.screen {
				printErr("it has no transcript, so this is its screen")
				o.screen = true
			}
			if o.screen {
				return a.followScreen(ctx, r.ID, o)
			}
			return a.followTranscript(ctx, r.Session, o)
		}),
	}
	c.Flags().BoolVar(&o.screen, "screen", false, "show its terminal instead of its conversation")
	c.Flags().BoolVarP(&o.follow, "follow", "f", false, "go on as it grows")
	c.Flags().UintVar(&o.tail, "tail", 0, "only the last `N` entries, or lines of a screen")
	return c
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

func (a *app) followScreen(ctx context.Context, id string, o logsOptions) error {
	var shown []string
	for {
		screen, err := a.cfg.CLI.Screen(ctx, id)
		if err != nil {
			return fmt.Errorf("only a live session under a running daemon has a screen (%w)", err)
		}
		if !slices.Equal(screen.Lines, shown) {
			printScreen(screen, o.tail)
		}
		if shown = screen.Lines; !o.follow || !proc.Sleep(ctx, screenEvery) {
			return nil
		}
	}
}

// followTranscript streams, so that a transcript of any size costs the same memory.
func (a *app) followTranscript(ctx context.Context, s *claude.Session, o logsOptions) error {
	home, out := a.cfg.CLI.Home, bufio.NewWriterSize(os.Stdout, 64<<10)
	t := &claude.Transcript{Path: home.FindTranscript(s)}
	if n := int(min(o.tail, math.MaxInt32)); n > 0 {
		var err error
		if t, err = claude.ReadTail(t.Path, n, math.MaxInt64/8); err != nil {
			return err
		}
		t.Keep(n)
	}
	var printed, skip time.Time
	for ctx.Err() == nil {
		grew, err := t.Advance(readChunk)
		if o.follow && (errors.Is(err, claude.ErrReplaced) || errors.Is(err, fs.ErrNotExist)) {
			t, skip = &claude.Transcript{Path: home.FindTranscript(s)}, printed
		} else if err != nil {
			return err
		}
		n := t.Settled()
		if !grew && !o.follow {
			n = len(t.Entries)
		}
		for _, e := range t.Entries[:n] {
			if skip.IsZero() || e.At.After(skip) {
				printed = e.At
				_, _ = out.WriteString(entryLine(e))
			}
		}
		if t.Keep(len(t.Entries) - n); !grew && (out.Flush() != nil || !o.follow || !proc.Sleep(ctx, followEvery)) {
			break
		}
	}
	return out.Flush()
}

func entryLine(e claude.Entry) string {
	text := e.Text
	switch e.Kind {
	case claude.Call:
		text = e.Brief()
	case claude.Prompt:
		text = "> " + text
	case claude.Fault:
		text = "error: " + text
	case claude.Notice:
		text = "(" + text + ")"
	}
	return e.At.Local().Format(time.TimeOnly) + "  " + strings.ReplaceAll(text, "\n", "\n          ") + "\n"
}
