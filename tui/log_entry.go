package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
)

// stampWidth is that of the time before an entry, with the gap after it.
const stampWidth = len(time.TimeOnly) + 2

// logFile is a transcript: that of a hop, or of a subagent in it.
type logFile struct {
	hop  monitor.Hop
	path string
}

// logEntry is an entry with its file, or a heading of our own.
type logEntry struct {
	agent.Entry
	file    *logFile
	heading string
}

// entryKey tells an entry from all others in a log, also after it has been read anew.
type entryKey struct {
	session string
	place   agent.Place
	heading string
}

func (e logEntry) key() entryKey { return entryKey{e.file.hop.Session.ID, e.Detail.Place, e.heading} }

// sameAs reports whether two readings are of one entry, in the same state.
func (e logEntry) sameAs(other logEntry) bool {
	return e.key() == other.key() && e.Open == other.Open && slices.Equal(e.Detail.Tasks, other.Detail.Tasks)
}

func (f *logFile) heading(words string) logEntry {
	return logEntry{Entry: agent.Entry{Kind: agent.Notice, Detail: &agent.Detail{}}, file: f, heading: words}
}

// hopHeading stands above a hop's entries, in a log of several.
func (f *logFile) hopHeading() logEntry {
	name := "the session that wrote the handoff"
	if record := f.hop.Record; record != nil && record.Hop > 0 {
		name = fmt.Sprint("hop ", record.Hop, " · ", record.Name)
		if record.Relaunch {
			name += " · relaunched"
		}
	}
	words := name + " · " + f.hop.Session.ID
	if f.path == "" {
		words += " · its transcript is gone"
	}
	return f.heading(words)
}

// expanded reads all that a closed entry leaves out.
func (e logEntry) expanded() (logEntry, error) {
	if e.heading != "" || (e.Kind != agent.Call && e.Kind != agent.Notice) {
		return e, nil
	}
	var err error
	e.Entry, err = agent.Expand(e.file.path, e.file.hop.Session.Backend.Decode, e.Entry)
	return e, err
}

// subagent is the transcript of the subagent that an expanded call has started, or nil.
func (e logEntry) subagent() *logFile {
	if e.Detail.Subagent == "" {
		return nil
	}
	return &logFile{hop: monitor.Hop{Session: e.file.hop.Session}, path: e.Detail.Subagent}
}

func (e logEntry) stamp() string {
	if e.At.IsZero() {
		return spaces(len(time.TimeOnly)).text
	}
	return e.At.Local().Format(time.TimeOnly)
}

// entryView is how an entry is drawn.
type entryView struct {
	width int  // beside the time
	open  bool // the entry has been expanded, and shows all of it
	busy  bool // a call without a result is still running
}

// lines draws an entry without its time.
func (e logEntry) lines(v entryView) []line {
	e = e.forDrawing()
	return append(e.head(v), e.details(v)...)
}

// forDrawing masks an entry's tokens, and drops a result that its last part would only repeat.
func (e logEntry) forDrawing() logEntry {
	e.Entry = e.Masked()
	if parts := e.Detail.Parts; len(parts) > 0 && parts[len(parts)-1].Text == e.Result {
		e.Result = ""
	}
	return e
}

func (e logEntry) head(v entryView) []line {
	const promptRows, noticeRows = 6, 2
	switch {
	case e.heading != "":
		rule := strings.Repeat("─", max(min(v.width, widestProse)-cells(e.heading)-4, 0))
		return line{{"── ", faint}, {e.heading + " ", title}, {rule, faint}}.wrap(v.width, 3)
	case e.Kind == agent.Call:
		return e.callLines(v)
	case e.Kind == agent.Message:
		return answerLines(e.Text, v.width)
	case e.Kind == agent.APIError:
		return hanging(styled("✕ ", danger), e.Text, danger, v.width)
	case e.Kind == agent.Notice && e.Failed:
		return atMost(noticeRows, hanging(styled("! ", warning), e.Text, warning, v.width), v.width)
	case e.Kind == agent.Notice:
		return atMost(noticeRows, hanging(styled("· ", muted), e.Text, muted, v.width), v.width)
	case !v.open && e.file.hop.LaunchedBy(e.Entry):
		return []line{line{{"❯ ", title}, {e.launchLine(), accent}}.clip(v.width)}
	}
	lines := paragraphs(e.Text, accent, v.width-2)
	if hidden := len(lines) - promptRows; hidden > 1 && !v.open {
		lines = append(lines[:promptRows], moreLines(hidden))
	}
	return indent(styled("❯ ", title), lines)
}

// launchLine stands for our launch prompt, which is long and much the same each time.
func (e logEntry) launchLine() string {
	source, kind := e.file.hop.Record.Handoff, "handoff"
	if source.Format == handoff.Typed {
		kind = "task"
	}
	words := text.Safef("Launched with the %s “%s”.", kind, source.Title)
	if !strings.Contains(e.Text, "\nNext action: ") { // one that was only guessed is not given to the successor
		return words
	}
	return text.Safef("%s Next action: %s", words, source.NextAction)
}

func moreLines(n int) line { return styled("… "+text.Count(n, "more line"), muted) }

// callLines gives the call priority over what it printed, since that is one key away.
func (e logEntry) callLines(v entryView) []line {
	const closedRows, leastResult = 3, 12
	label := line{{e.Name(), info}, spaces(max(len("Write")-cells(e.Name()), 0) + 1)}
	if tasks := e.Detail.Tasks; len(tasks) > 0 {
		return []line{append(label, span{agent.Progress(tasks), muted})}
	}
	call := slices.Concat(label, styled(e.Text, plain))
	if e.Text == "" {
		call = styled(e.Name(), info)
	}
	if e.Detail.Arguments != "" {
		call = append(call, span{" " + e.Detail.Arguments, muted})
	}
	mark, result := e.outcome(v.busy)
	repeatedBelow := slices.ContainsFunc(e.Detail.Parts, func(p agent.Part) bool { return p.Format == agent.Code })
	rows := closedRows
	if repeatedBelow {
		rows = 1
	}
	room := v.width - mark.width()
	lines := call.wrap(room, label.width())
	if !v.open || repeatedBelow {
		lines = atMost(rows, lines, room)
	}
	last := &lines[len(lines)-1]
	*last = append(*last, mark...)
	switch left := v.width - last.width(); {
	case result.width() <= left:
		*last = append(*last, result...)
	case e.Failed: // its reason has to show
		reason := atMost(closedRows, styled(e.Outcome(), danger).wrap(v.width-2, 0), v.width-2)
		lines = append(lines, barred(reason)...)
	case left >= leastResult:
		*last = append(*last, result.clip(left)...)
	}
	return lines
}

// outcome gives the mark that always follows a call, and the words that do if there is room.
func (e logEntry) outcome(busy bool) (mark, words line) {
	d, said := e.Detail, e.Outcome()
	switch {
	case e.Open && busy:
		return styled("  …", info), nil
	case e.Open:
		return styled("  no result", muted), nil
	case d.Exit != 0:
		return styled("  ✕ "+said, danger), nil
	case e.Failed:
		return styled("  ✕", danger), styled(" "+said, danger)
	case e.Troubled():
		return styled("  ! reports a failure", warning), nil
	case d.Added+d.Removed > 0:
		return line{{fmt.Sprint("  +", d.Added), good}, {fmt.Sprint(" −", d.Removed), danger}}, nil
	}
	return styled("  ✓", good), styled(" "+said, muted)
}

// details draws what stands below an entry's head: its tasks, and either its excerpt or all of its parts.
func (e logEntry) details(v entryView) []line {
	d := e.Detail
	lines := checklist(d.Tasks, v)
	if v.open && len(d.Parts) > 0 {
		for i, part := range d.Parts {
			if i > 0 {
				lines = append(lines, styled("├─", faint))
			}
			lines = append(lines, barred(partLines(part, v.width-2))...)
		}
		return lines
	}
	const rowsPerLine = 2
	var excerpt []line
	for _, telling := range d.Excerpt.Lines {
		excerpt = append(excerpt, atMost(rowsPerLine, paragraphs(telling, plain, v.width-2), v.width-2)...)
	}
	if d.Excerpt.Omitted > 0 {
		excerpt = append(excerpt, moreLines(d.Excerpt.Omitted))
	}
	return append(lines, barred(excerpt)...)
}

var taskMarks = [...]span{
	agent.TaskPending: {"☐ ", muted},
	agent.TaskActive:  {"▸ ", info},
	agent.TaskDone:    {"✓ ", good},
}

// checklist draws the tasks that a call has changed, or all of them when it is open.
func checklist(tasks []agent.Task, v entryView) []line {
	var lines []line
	for _, task := range tasks {
		if task.Changed || v.open {
			lines = append(lines, hanging(line{spaces(2), taskMarks[task.State]}, task.Title, plain, v.width)...)
		}
	}
	return lines
}

func partLines(part agent.Part, width int) []line {
	switch part.Format {
	case agent.Markdown:
		return answerLines(part.Text, width)
	case agent.Diff:
		return editLines(part.Text, width)
	case agent.Code:
		return paragraphs(part.Text, code, width)
	}
	return paragraphs(part.Text, plain, width)
}

// appendEntry adds an entry to a log. Changes to the task list that follow each other become one entry.
func appendEntry(entries []logEntry, e logEntry) []logEntry {
	if n := len(entries); n > 0 {
		if both, ok := agent.JoinTasks(entries[n-1].Entry, e.Entry); ok {
			entries[n-1].Entry = both
			return entries
		}
	}
	return append(entries, e)
}
