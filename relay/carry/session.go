package carry

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/claude"
	"handoff-tui/internal/files"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
)

const (
	// searchBudget is how many bytes of transcripts, newest first, are searched for a handoff's writer.
	searchBudget = 1 << 30
	// clockLag is how far a file's date may be behind the transcript's clock.
	clockLag = 20 * time.Millisecond
	// longestCommand is how long a command that has no result yet is taken to run.
	longestCommand = 10 * time.Minute
)

// session is what one session and its subagents did to files. The zero value did nothing.
type session struct {
	written  map[string]bool // absolute paths
	commands []claude.Action
}

// findWriter finds the session that last wrote a handoff, if any did.
func findWriter(home claude.Home, h handoff.Handoff, from git.Checkout) session {
	var writer string
	var latest time.Time
	budget, file := int64(searchBudget), files.Resolve(h.Path)
	for _, transcript := range home.Transcripts(from.Top, from.Main()) {
		stamp := filestamp.Of(transcript)
		if budget < 0 || stamp.Time().Before(latest) {
			break
		}
		budget -= stamp.Size
		for _, a := range claude.Actions(transcript, filepath.Base(file), filepath.Base(h.Path), "handoff-tui new") {
			if a.Start.After(latest) && wrote(a, file, h.Text) {
				writer, latest = transcript, a.Start
			}
		}
	}
	if writer == "" {
		return session{}
	}
	return sessionOf(claude.Actions(writer))
}

// wrote reports whether an action wrote the handoff as it now is, and not an earlier one in the same file.
func wrote(a claude.Action, file, text string) bool {
	changedThen := ranAt(a, filestamp.Of(file).Time())
	if a.Command == "" {
		return !a.Failed && files.Resolve(a.File) == file && (changedThen || survives(a.Text, text))
	}
	isFile := func(path string) bool { return files.Resolve(path) == file }
	printsIt := slices.ContainsFunc(strings.Split(a.Output, "\n"), isFile)
	if strings.Contains(a.Command, "handoff-tui new") {
		return printsIt || (changedThen && !strings.Contains(a.Output, ".md"))
	}
	if slices.ContainsFunc(writtenBy(a.Command, a.Dir), isFile) {
		return changedThen || survives(text, a.Command)
	}
	return changedThen && commandNames(a, file)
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

func ranAt(a claude.Action, moment time.Time) bool {
	end := a.End
	if end.IsZero() {
		end = a.Start.Add(longestCommand)
	}
	return moment.After(a.Start.Add(-clockLag)) && moment.Before(end.Add(clockLag))
}

func commandNames(a claude.Action, file string) bool {
	return len(document{text: a.Command, top: "/"}.mentions(strings.TrimPrefix(file, "/"))) > 0
}

func sessionOf(actions []claude.Action) session {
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
			s.written[locate(path)] = true
		}
	}
	return s
}

// edited reports whether the session wrote a file: with a tool, with a command that plainly does, or with one that
// names the file and ran as it changed.
func (s session) edited(file string) bool {
	namesIt := func(a claude.Action) bool { return commandNames(a, file) }
	if s.written[file] || slices.ContainsFunc(s.commandsAt(file), namesIt) {
		return true
	}
	// A folder that it removed took its files along, and a deletion gives nothing away.
	for dir := filepath.Dir(file); !files.Exists(dir); dir = filepath.Dir(dir) {
		if s.written[dir] {
			return true
		}
	}
	return false
}

// commandsAt lists the commands that ran when a file last changed.
func (s session) commandsAt(file string) []claude.Action {
	info, err := os.Lstat(file)
	var running []claude.Action
	for _, a := range s.commands {
		if err == nil && ranAt(a, info.ModTime()) {
			running = append(running, a)
		}
	}
	return running
}
