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
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/refusal"
	"handoff-tui/monitor"
	"handoff-tui/tui"
)

const (
	followEvery = 250 * time.Millisecond
	screenEvery = 2 * time.Second
	readChunk   = 4 << 20
)

type logsOptions struct {
	screen, follow, full, chain bool
	tail                        uint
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
	c.Flags().BoolVar(&o.full, "full", false, "print every output, diff and subagent whole")
	c.Flags().BoolVar(&o.chain, "chain", false, "start with the hops that led to it")
	c.Flags().UintVar(&o.tail, "tail", 0, "only the last `N` entries, or lines of a screen")
	c.MarkFlagsMutuallyExclusive("screen", "full")
	c.MarkFlagsMutuallyExclusive("screen", "chain")
	c.MarkFlagsMutuallyExclusive("tail", "chain")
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
	r, snapshot, err := monitor.Glance(ctx, a.cfg, query)
	if err != nil {
		return err
	}
	hops := snapshot.Hops(r, a.cfg.Agents)
	s := hops[len(hops)-1].Session
	hasTranscript := s.Backend.Transcript(s) != ""
	switch {
	case hasTranscript && !o.screen:
		return a.printHops(ctx, hops, o)
	case r.Session == nil:
		return refusal.New(
			r.Name+" has no session in the registry, and so no log",
			"`handoff-tui status` lists those that have",
		)
	case !o.screen:
		printErr("it has no transcript, so this is its screen")
	}
	return followScreen(ctx, s, o)
}

// printHops prints the last hop, and the earlier ones if they are asked for.
func (a *app) printHops(ctx context.Context, hops []monitor.Hop, o logsOptions) error {
	width, _, _ := term.GetSize(int(os.Stdout.Fd())) // 0 unless it is a terminal
	out := bufio.NewWriterSize(os.Stdout, 64<<10)
	printer := tui.NewLogPrinter(out, a.cfg.Env, width, o.full)
	if !o.chain {
		if len(hops) > 1 && o.tail == 0 {
			printErr("it goes on from " + hops[len(hops)-2].Session.ID + "; `--chain` prints the earlier hops too")
		}
		hops = hops[len(hops)-1:]
	}
	for i, hop := range hops {
		path := hop.Session.Backend.Transcript(hop.Session)
		if len(hops) > 1 {
			printer.Heading(hop, path)
		}
		if path == "" {
			continue
		}
		options := o
		options.follow = o.follow && i == len(hops)-1
		if err := followTranscript(ctx, hop, options, printer, out.Flush); err != nil {
			return err
		}
	}
	return out.Flush()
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
func followTranscript(
	ctx context.Context,
	hop monitor.Hop,
	o logsOptions,
	printer *tui.LogPrinter,
	flush func() error,
) error {
	log := agent.Follower{Want: int(min(o.tail, math.MaxInt32)), Reach: math.MaxInt64 / 8, Depth: agent.Short}
	if o.full {
		log.Depth = agent.Full
	}
	var printed, seenUntil time.Time
	for ctx.Err() == nil {
		outcome, err := log.Advance(hop.Session, readChunk)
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
		entries = slices.DeleteFunc(
			entries,
			func(e agent.Entry) bool { return !seenUntil.IsZero() && !e.At.After(seenUntil) },
		)
		if len(entries) > 0 {
			printed = entries[len(entries)-1].At
			printer.Print(hop, entries)
		}
		if !atEnd {
			continue
		}
		if err := flush(); err != nil || !o.follow {
			return err
		}
		proc.Sleep(ctx, followEvery)
	}
	return nil
}
