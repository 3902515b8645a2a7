package carry

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/files"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
)

const (
	// searchBudget is how many bytes of transcripts, newest first, are searched for a handoff's writer.
	searchBudget = 256 << 20
	// clockLag is how far a file's date may be behind the transcript's clock.
	clockLag = 20 * time.Millisecond
	// longestCommand is how long a command that has no result yet is taken to run.
	longestCommand = 10 * time.Minute
)

// session is what one session and its subagents did to files. The zero value did nothing.
type session struct {
	written  map[string]bool // absolute paths
	commands []agent.Action
}

// writer is what the session behind the handoff did.
func (r Request) writer() session {
	if r.Writer == nil {
		return findWriter(r.Config.Agents, r.Handoff, r.From)
	}
	if history, ok := r.Writer.Backend.(agent.History); ok {
		return sessionOf(history.Actions(r.Writer.Backend.Transcript(r.Writer)))
	}
	return session{}
}

// findWriter finds the session that last wrote a handoff, if any did.
func findWriter(agents agent.Backends, h handoff.Handoff, from git.Checkout) session {
	for _, backend := range agents {
		if history, ok := backend.(agent.History); ok {
			if writer := writerIn(history, h, from); writer != "" {
				return sessionOf(history.Actions(writer))
			}
		}
	}
	return session{}
}

// writerIn gives the transcript with the best sign of having written a handoff, or "".
func writerIn(history agent.History, h handoff.Handoff, from git.Checkout) string {
	var writer string
	var latest time.Time
	best := noSign
	budget, file := int64(searchBudget), files.Resolve(h.Path)
	// A script may write the file without naming it, so the calls of that minute and the one before count too.
	const minute = "2006-01-02T15:04"
	written := filestamp.Of(file).Time().UTC()
	about := []string{
		filepath.Base(file), filepath.Base(h.Path), "handoff-tui new",
		written.Format(minute), written.Add(-time.Minute).Format(minute),
	}
	for _, transcript := range history.Transcripts(from.Top, from.Main()) {
		stamp := filestamp.Of(transcript)
		if budget < 0 || best == wroteItLast || stamp.Time().Before(latest.Add(-time.Minute)) {
			break
		}
		budget -= stamp.Size
		for _, a := range history.Actions(transcript, about...) {
			found := signOfWriting(a, file, h.Text)
			asGoodAndLater := found != noSign && found == best && a.Start.After(latest)
			if found > best || asGoodAndLater {
				best = found
				writer, latest = transcript, a.Start
			}
		}
	}
	return writer
}

// sign ranks the evidence that an action wrote the handoff as it now is, and not an earlier one in the same file.
type sign int

const (
	noSign       sign = iota
	wroteItsText      // the file has been touched since
	namedItThen       // a command that names the file ran as it was written
	wroteItLast
)

func signOfWriting(a agent.Action, file, text string) sign {
	isFile := func(path string) bool { return files.Resolve(path) == file }
	changedThen := ranAt(a, filestamp.Of(file).Time())
	byTool := a.Command == "" && !a.Failed && isFile(a.File)
	byShell := slices.ContainsFunc(writtenBy(a.Command, a.Dir), isFile)
	printsIt := slices.ContainsFunc(strings.Split(a.Output, "\n"), isFile)
	runsNew := strings.Contains(a.Command, "handoff-tui new")
	switch {
	case changedThen && (byTool || byShell), runsNew && printsIt:
		return wroteItLast
	case changedThen && (runsNew || printsIt || commandNames(a, file)):
		return namedItThen
	case byTool && survives(a.Text, text), byShell && survives(text, a.Command):
		return wroteItsText
	}
	return noSign
}

// survives reports whether most of a text's lines, headings apart, are in another.
func survives(text, in string) bool {
	kept, all := 0, 0
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line == "" || line == "---" || strings.HasPrefix(line, "##") {
			continue
		}
		all += len(line)
		if strings.Contains(in, line) {
			kept += len(line)
		}
	}
	return kept*3 > all*2
}

func ranAt(a agent.Action, moment time.Time) bool {
	end := a.End
	if end.IsZero() {
		end = a.Start.Add(longestCommand)
	}
	return moment.After(a.Start.Add(-clockLag)) && moment.Before(end.Add(clockLag))
}

func commandNames(a agent.Action, file string) bool {
	return len(document{text: a.Command, top: "/"}.mentions(strings.TrimPrefix(file, "/"))) > 0
}

func sessionOf(actions []agent.Action) session {
	s := session{written: map[string]bool{}}
	for _, a := range actions {
		paths := []string{a.File}
		if a.Command != "" {
			s.commands = append(s.commands, a)
			paths = writtenBy(a.Command, a.Dir)
		}
		// A call that was refused, or that still waits for approval, has written nothing.
		if a.Failed || a.End.IsZero() {
			continue
		}
		for _, path := range paths {
			s.written[files.ResolveDir(path)] = true
		}
	}
	return s
}

// edited reports whether the session wrote a file: with a tool, with a command that plainly does, or with one that
// names the file and ran as it changed.
func (s session) edited(file string) bool {
	namesIt := func(a agent.Action) bool { return commandNames(a, file) }
	if s.written[file] || slices.ContainsFunc(s.commandsAt(file), namesIt) {
		return true
	}
	// Removing a folder deletes the files in it. Carrying a deletion cannot leak anything, so this is enough.
	for dir := filepath.Dir(file); !files.Exists(dir); dir = filepath.Dir(dir) {
		if s.written[dir] {
			return true
		}
	}
	return false
}

// commandsAt lists the commands that ran when a file last changed.
func (s session) commandsAt(file string) []agent.Action {
	info, err := os.Lstat(file)
	var running []agent.Action
	for _, a := range s.commands {
		if err == nil && ranAt(a, info.ModTime()) {
			running = append(running, a)
		}
	}
	return running
}
