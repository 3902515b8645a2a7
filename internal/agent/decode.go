package agent

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"handoff-tui/ansi"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
)

// These are for the backends, so that the sessions of every agent read alike.

// MaxText is the most bytes that are kept of one message.
const MaxText = 256 << 10

// Prose is a message made safe. It is a copy, so that it does not keep its record in memory.
func Prose(said string) string {
	return strings.Clone(strings.TrimSpace(ansi.Sanitize(text.Clip(said, MaxText))))
}

// Headline is the first line of prose in a message, or "".
func Headline(message string) string {
	for line := range strings.Lines(message) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "#") {
			return text.Summary(strings.ReplaceAll(line, "**", ""))
		}
	}
	return ""
}

// CommandLine marks where the lines of a command end. The marks would hide a key of several lines from a later masking.
func CommandLine(command string) string {
	const enough = 1200
	if !strings.Contains(command, "\n") {
		return command
	}
	command = secret.Mask(text.Clip(command, enough))
	return strings.ReplaceAll(strings.ReplaceAll(command, "\\\n", " "), "\n", " ↵ ")
}

var sleeps = regexp.MustCompile(`\bsleep[ (]+["']?[0-9.$]`)

// Sleeps reports whether a command sleeps, in the shell or in a script on its line.
func Sleeps(command string) bool { return sleeps.MatchString(command) }

// Relative shortens a path that lies in a session's folder.
func Relative(path, dir string) string {
	switch dir {
	case "":
		return path
	case path:
		return "."
	}
	return strings.TrimPrefix(path, dir+"/")
}

// SetDiff makes a diff that of an edit, in place of any earlier one.
func (t *Transcript) SetDiff(call *Entry, diff string) {
	d := call.Detail
	d.Added, d.Removed = strings.Count("\n"+diff, "\n+"), strings.Count("\n"+diff, "\n-")
	d.Parts = nil
	t.AddPart(call, Diff, diff)
}

// Token makes a request's token of what identifies it.
func Token(identity string) string {
	sum := sha256.Sum256([]byte(identity))
	return fmt.Sprintf("%x", sum[:6])
}
