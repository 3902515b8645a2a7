package ansi

import (
	"bytes"
	"io"
	"regexp"
	"strings"
	"sync"

	"github.com/charmbracelet/x/vt"
)

// A recording does not say how large its terminal was. One at least as large gives the same screen.
const (
	minColumns, minRows = 300, 100
	maxColumns, maxRows = 1000, 300
	overrun             = 100 // columns for the text that follows the furthest move
	scrollback          = 2000
)

// MaxRecording is the most that Replay is given. The CLI keeps about 300 KB.
const MaxRecording = 16 << 20

// CutWarning goes with a Screen that is Cut.
const CutWarning = "the recording was cut at its size limit, so this screen may be wrong; an attach repaints it"

// Screen is what a terminal shows after a recording.
type Screen struct {
	Lines []string // safe text, without the blank lines at the end
	Cut   bool     // the recording lacks its start, so cells that never changed since are missing
}

// fragment is the end of a colour sequence whose start was cut off.
var fragment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:\[[\d;]*|[\d;]+)m`) })

// withoutFragment drops the fragment at the start of a recording. Text such as "5m" looks the same, so it takes a
// semicolon, or other sequences in the recording, to count as one.
func withoutFragment(recording []byte) []byte {
	start := fragment().Find(recording)
	if len(start) > 0 && (bytes.IndexByte(start, ';') >= 0 || bytes.IndexByte(recording, esc) >= 0) {
		return recording[len(start):]
	}
	return recording
}

// replaying lets one emulator live at a time. Each takes 12 MB, and many sessions can fall quiet at once.
var replaying sync.Mutex

// Replay draws a recording of a terminal whose size is not known.
func Replay(recording []byte) Screen {
	replaying.Lock()
	defer replaying.Unlock()
	g := guard(withoutFragment(recording), minColumns, minRows, maxRows)
	return draw(newEmulator(g.columns, g.rows), g)
}

// Player draws one recording after another of a terminal whose size is known. It keeps its emulator, which takes
// megabytes to make. It is for one goroutine.
type Player struct{ emulator *vt.Emulator }

// NewPlayer is for a terminal of this size.
func NewPlayer(columns, rows int) Player {
	const margin = 20 // a line does not wrap because we take one of its characters to be wider than its program did
	return Player{newEmulator(columns+margin, rows)}
}

// Replay draws a recording on a cleared screen.
func (p Player) Replay(recording []byte) Screen {
	const fullReset = "\x1bc"
	_, _ = p.emulator.WriteString(fullReset)
	p.emulator.ClearScrollback()
	rows := p.emulator.Height()
	return draw(p.emulator, guard(recording, p.emulator.Width(), rows, rows))
}

func newEmulator(columns, rows int) *vt.Emulator {
	emulator := vt.NewEmulator(columns, rows)
	// With its replies closed it cannot block on one.
	if replies, ok := emulator.InputPipe().(io.Closer); ok {
		_ = replies.Close()
	}
	return emulator
}

func draw(emulator *vt.Emulator, g guarded) Screen {
	cut := g.positioned && !g.cleared
	if cut {
		g.out = g.out[bytes.IndexByte(g.out, esc):] // nobody knows where the text before it stood
	} else if !g.positioned {
		g.out = lastLines(g.out, scrollback+g.rows) // scrolling is slow, and the lines before these would be dropped
	}
	kept := scrollback
	if g.positioned { // its scrollback is not shown, and 0 would stand for the default
		kept = 1
	}
	emulator.SetScrollbackSize(kept)
	_, _ = emulator.Write(g.out)

	var lines []string
	if !g.positioned {
		for _, line := range emulator.Scrollback().Lines() {
			lines = append(lines, line.String())
		}
	}
	screen := Screen{Cut: cut}
	for _, line := range append(lines, strings.Split(emulator.String(), "\n")...) {
		screen.Lines = append(screen.Lines, strings.TrimRight(strings.ReplaceAll(sanitize(line, true), "\n", ""), " "))
	}
	for len(screen.Lines) > 0 && screen.Lines[len(screen.Lines)-1] == "" {
		screen.Lines = screen.Lines[:len(screen.Lines)-1]
	}
	return screen
}

func lastLines(text []byte, n int) []byte {
	start := len(text)
	for range n {
		if start = bytes.LastIndexByte(text[:start], '\n'); start < 0 {
			return text
		}
	}
	return text[start+1:]
}
