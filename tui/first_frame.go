package tui

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/charmbracelet/colorprofile"
	xansi "github.com/charmbracelet/x/ansi"
)

// earlyScreen is the terminal as Bubble Tea's renderer gets it. The renderer waits a tick before its first frame, which
// is longer than all the rest of starting, so one frame is shown ahead of it.
type earlyScreen struct {
	*terminal
	profile colorprofile.Profile
	ahead   atomic.Bool // we have entered the alternate screen, and the renderer has yet to
}

// show has to be called before the renderer is given a view.
func (s *earlyScreen) show(rows []string) {
	frame := bytes.NewBufferString(xansi.SetModeAltScreenSaveCursor + xansi.HideCursor + xansi.CursorHomePosition)
	_, _ = io.WriteString(&colorprofile.Writer{Forward: frame, Profile: s.profile}, strings.Join(rows, "\r\n"))
	_, _ = s.terminal.Write(frame.Bytes())
	s.ahead.Store(true)
}

// Write keeps the renderer from entering the alternate screen again, by which some terminals would lose the place of
// the shell's cursor. The frame that replaces ours is sent as one update, so that it does not flicker.
func (s *earlyScreen) Write(p []byte) (int, error) {
	if !s.ahead.Load() {
		return s.terminal.Write(p)
	}
	before, frame, enters := bytes.Cut(p, []byte(xansi.SetModeAltScreenSaveCursor))
	if !enters {
		return s.terminal.Write(p)
	}
	s.ahead.Store(false)
	begin, end := []byte(xansi.SetModeSynchronizedOutput), []byte(xansi.ResetModeSynchronizedOutput)
	_, err := s.terminal.Write(slices.Concat(before, begin, frame, end))
	return len(p), err
}

// leave gives the shell its screen back if the renderer has ended without a frame.
func (s *earlyScreen) leave() {
	if s.ahead.Load() {
		_, _ = io.WriteString(s.terminal, xansi.ResetModeAltScreenSaveCursor+xansi.ShowCursor)
	}
}
