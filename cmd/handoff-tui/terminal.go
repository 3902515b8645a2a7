package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"handoff-tui/ansi"
	"handoff-tui/relay"
	"handoff-tui/relay/land"
)

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func interactive() bool { return isTerminal(os.Stdin) && isTerminal(os.Stdout) }

// terminal is where a bell or a clipboard sequence can go, or nil.
func terminal() io.Writer {
	if isTerminal(os.Stderr) {
		return os.Stderr
	}
	return nil
}

// confirm asks once. Without a terminal there is nobody to ask.
func confirm(ctx context.Context, question string, yes bool) error {
	if yes {
		return nil
	}
	return agreement(ask(ctx, question+" [y/N]"))
}

// ask gives the answer in lower case. One that cannot be read is empty.
func ask(ctx context.Context, question string) (string, error) {
	if !isTerminal(os.Stdin) {
		return "", errors.New("there is no terminal to ask on: pass --yes")
	}
	fmt.Fprint(os.Stderr, ansi.Line(question), " ")
	answer, err := interruptible(ctx, func() (string, error) { return bufio.NewReader(os.Stdin).ReadString('\n') })
	if err != nil {
		answer = ""
	}
	return strings.ToLower(strings.TrimSpace(answer)), nil
}

// agreement is nil for a yes.
func agreement(answer string, err error) error {
	if err == nil && answer != "y" && answer != "yes" {
		return errors.New("nothing was done")
	}
	return err
}

// interruptible lets a signal end the wait for input.
func interruptible(ctx context.Context, read func() (string, error)) (string, error) {
	var text string
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func readStdin(ctx context.Context, limit int) (string, error) {
	return interruptible(ctx, func() (string, error) {
		data, err := io.ReadAll(io.LimitReader(os.Stdin, int64(limit)+1))
		if len(data) > limit {
			return "", fmt.Errorf("the input is over the limit of %d KiB: shorten it", limit>>10)
		}
		return string(data), err
	})
}

func (a *app) edit(path string) error {
	editor := relay.Editor(a.cfg, path)
	editor.Stdin = os.Stdin
	editor.Stdout, editor.Stderr = os.Stderr, os.Stderr
	if err := editor.Run(); err != nil {
		return fmt.Errorf("the editor failed (%w): set $EDITOR; the text is in %s", err, path)
	}
	return nil
}

// approve shows the steps and asks. With yes it shows nothing, since each step is printed once it has happened.
func approve(ctx context.Context, question string, steps []string, bulky []land.Bulky, yes bool) error {
	if !yes {
		printSteps(printErr, steps, bulky)
	}
	return confirm(ctx, question, yes)
}
