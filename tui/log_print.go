package tui

import (
	"io"
	"strings"

	"github.com/charmbracelet/colorprofile"

	"handoff-tui/internal/agent"
	"handoff-tui/monitor"
)

// LogPrinter prints a log for the command `logs`.
type LogPrinter struct {
	out   io.Writer
	open  bool
	width int
	theme *theme // nil for a file or a pipe
}

// NewLogPrinter prints to a terminal of some width as the Log pane draws. With a width of 0 it prints for programs: no
// colours, no wrapping, and each call with its result on one line. If open, each entry shows all of its detail.
func NewLogPrinter(out io.Writer, env []string, width int, open bool) *LogPrinter {
	if width == 0 {
		return &LogPrinter{out: out, open: open, width: unlimited}
	}
	out = &colorprofile.Writer{Forward: out, Profile: colorprofile.Env(env)}
	return &LogPrinter{out: out, open: open, width: max(width, minWidth) - stampWidth, theme: newTheme(either)}
}

// Heading prints which hop the next entries belong to. The path of its transcript is "" if that is gone.
func (p *LogPrinter) Heading(hop monitor.Hop, path string) {
	p.print((&logFile{hop, path}).hopHeading(), 0)
}

// Print prints entries of a hop's transcript.
func (p *LogPrinter) Print(hop monitor.Hop, entries []agent.Entry) {
	p.printAll(&logFile{hop: hop}, entries, 0)
}

func (p *LogPrinter) printAll(file *logFile, entries []agent.Entry, nesting int) {
	var joined []logEntry
	for _, e := range entries {
		joined = appendEntry(joined, logEntry{Entry: e, file: file})
	}
	for _, e := range joined {
		p.print(e, nesting)
		if subagent := e.subagent(); subagent != nil && nesting < deepestSubagent {
			steps, _ := subagent.readAll(agent.Full) // its call and its report have been printed in any case
			p.printAll(subagent, steps, nesting+1)
		}
	}
}

func (p *LogPrinter) print(e logEntry, nesting int) {
	margin := styled(strings.Repeat("┆ ", nesting), faint)
	view := entryView{width: p.width, open: p.open, busy: e.file.hop.Session.Live()}
	var lines []line
	if p.theme == nil {
		e = e.forDrawing()
		lines = append(e.plainHead(view), e.details(view)...)
	} else {
		view.width -= margin.width()
		lines = e.lines(view)
	}
	for _, l := range indent(styled(e.stamp()+"  ", muted), indentEach(margin, lines)) {
		row := strings.TrimRight(l.String(), " ")
		if p.theme != nil {
			row = p.theme.paint(l, false)
		}
		_, _ = io.WriteString(p.out, row+"\n") // the caller's flush reports a failure
	}
}

// plainHead marks the kind of an entry in ASCII, for grep.
func (e logEntry) plainHead(v entryView) []line {
	var head string
	switch {
	case e.heading != "", e.Kind == agent.Message:
		return e.head(v)
	case e.Kind == agent.Call:
		head = e.plainCall()
	case e.Kind == agent.APIError:
		head = "error: " + e.Text
	case e.Kind == agent.Notice:
		head = "(" + e.Text + ")"
	case !v.open && e.file.hop.LaunchedBy(e.Entry):
		head = "> " + e.launchLine()
	default:
		head = "> " + e.Text
	}
	return paragraphs(head, plain, v.width)
}

func (e logEntry) plainCall() string {
	d := e.Detail
	if len(d.Tasks) > 0 {
		return e.Name() + ": " + agent.Progress(d.Tasks)
	}
	e.Text, e.Result = strings.TrimSpace(e.Text+" "+d.Arguments), e.Outcome()
	hasMarkOnly := e.Troubled() || d.Added+d.Removed > 0
	if hasMarkOnly && !e.Failed && !e.Open {
		mark, _ := e.outcome(false)
		e.Result = strings.TrimSpace(mark.String())
	}
	return strings.TrimSuffix(e.Brief(), ": ")
}
