package tui

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/charmbracelet/colorprofile"
	xansi "github.com/charmbracelet/x/ansi"
)

// earlyScreen is the terminal as Bubble Tea's renderer gets it. The renderer waits a tick before its first frame, which
// is longer than all the rest of starting, so frames are shown ahead of it.
type earlyScreen struct {
	*terminal
	profile colorprofile.Profile

	mu       sync.Mutex
	ahead    bool // we have entered the alternate screen, and the renderer has yet to
	rendered bool // the renderer has taken over
}

// show draws a frame, unless the renderer has taken over.
func (s *earlyScreen) show(rows string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.rendered {
		return
	}
	var frame bytes.Buffer
	if !s.ahead {
		frame.WriteString(xansi.SetModeAltScreenSaveCursor + xansi.HideCursor)
	}
	frame.WriteString(xansi.CursorHomePosition + xansi.EraseScreenBelow)
	colours := &colorprofile.Writer{Forward: &frame, Profile: s.profile}
	_, _ = io.WriteString(colours, strings.ReplaceAll(rows, "\n", "\r\n"))
	_, _ = s.terminal.Write(asOneUpdate(frame.Bytes()))
	s.ahead = true
}

// asOneUpdate keeps a frame that replaces another from flickering.
func asOneUpdate(frame []byte) []byte {
	return slices.Concat([]byte(xansi.SetModeSynchronizedOutput), frame, []byte(xansi.ResetModeSynchronizedOutput))
}

// Write keeps the renderer from entering the alternate screen again, by which some terminals would lose the place of
// the shell's cursor.
func (s *earlyScreen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.ahead {
		return s.terminal.Write(p)
	}
	before, frame, enters := bytes.Cut(p, []byte(xansi.SetModeAltScreenSaveCursor))
	if !enters {
		return s.terminal.Write(p)
	}
	s.ahead, s.rendered = false, true
	_, err := s.terminal.Write(slices.Concat(before, asOneUpdate(frame)))
	return len(p), err
}

// leave gives the shell its screen back if the renderer has ended without a frame.
func (s *earlyScreen) leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ahead {
		_, _ = io.WriteString(s.terminal, xansi.ResetModeAltScreenSaveCursor+xansi.ShowCursor)
	}
}
