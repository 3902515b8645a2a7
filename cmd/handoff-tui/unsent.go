package main

import (
	"errors"
	"os"
	"slices"
	"strings"

	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/relay"
)

// keepUnsent saves a text from stdin that a command could not use, since no shell's history has it. Its note says how
// to try again with a command that reads stdin.
func (a *app) keepUnsent(typed, verb string, command ...string) {
	if strings.TrimSpace(typed) == "" {
		return
	}
	kept := relay.NewUnsentText(a.cfg)
	if err := kept.Save(a.cfg, typed); err != nil {
		printNotes("your text is not kept: " + text.OfError(err))
		return
	}
	words := []string{"handoff-tui"}
	for _, word := range command {
		words = append(words, text.Quote(word))
	}
	words = append(words, "<"+text.Quote(string(kept)))
	printNotes("your text is kept; " + verb + " it with `" + strings.Join(words, " ") + "`")
}

// retryCommand repeats the arguments of a command that has failed, with ID in place of a name that fits no session.
func retryCommand(failure error) []string {
	command := slices.Clone(os.Args[1:])
	name, unknown := errors.AsType[monitor.UnknownName](failure)
	if !unknown {
		return command
	}
	for i, word := range slices.Backward(command) {
		before, found := strings.CutSuffix(word, string(name))
		if found && (before == "" || strings.HasSuffix(before, "session:")) {
			command[i] = before + "ID"
			break
		}
	}
	return command
}
