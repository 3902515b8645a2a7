package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"

	"handoff-tui/ansi"
	"handoff-tui/internal/refusal"
	"handoff-tui/relay/land"
)

// printOut prints data, and printErr prints progress.
func printOut(text string) { fmt.Println(ansi.Sanitize(text)) }

func printErr(text string) { fmt.Fprintln(os.Stderr, ansi.Sanitize(text)) }

// refuse prints the refusals, and gives an error if there are any.
func refuse(refusals refusal.List) error {
	if len(refusals) == 0 {
		return nil
	}
	printErr(refusals.Error())
	return exitCode(exitFailed)
}

// report prints the warnings of a check, and then does as refuse does.
func report(found refusal.Findings) error {
	printWarnings(found.Warnings.Lines()...)
	return refuse(found.Refusals)
}

func printJSON[T any](value T, indent string) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(os.Stdout, ansi.EscapeJSON(text.String()))
	return err
}

func printSteps(show func(string), steps []string, bulky []land.Bulky) {
	for i, step := range steps {
		show(fmt.Sprintf("%d. %s", i+1, step))
	}
	for _, b := range bulky {
		show("ignored, too bulky to keep, and goes with the worktree: " + b.String())
	}
}

func printNotes(notes ...string) {
	for _, note := range notes {
		printErr("note: " + note)
	}
}

func printWarnings(warnings ...string) {
	for _, warning := range warnings {
		printErr("warning: " + warning)
	}
}

// newTable aligns cells that end in tabs, and prints them as safely as printOut does.
func newTable() *tabwriter.Writer {
	return tabwriter.NewWriter(ansi.NewWriter(os.Stdout), 0, 0, 2, ' ', 0)
}

func printStep(step string) { printErr("· " + step) }

// noteError prints an error that does not fail the command.
func noteError(err error) {
	if err != nil {
		printNotes(err.Error())
	}
}
