package tui

import (
	"io"
	"math/bits"
	"sync"

	xansi "github.com/charmbracelet/x/ansi"
)

// terminalFile is what Bubble Tea needs of its output to treat it as a terminal.
type terminalFile interface {
	io.ReadWriteCloser
	Fd() uintptr
}

// terminal is the one writer to the user's terminal. The renderer and an attach take turns at Write, in chunks that may
// end anywhere. What other goroutines have to say goes through outOfBand, and waits for a gap in that stream.
type terminal struct {
	terminalFile

	mu     sync.Mutex
	stream streamState
	held   []byte
}

func (t *terminal) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	written := 0
	if len(t.held) > 0 {
		gap := 0
		for gap < len(p) && !t.stream.atGap() {
			t.stream.advance(p[gap])
			gap++
		}
		var err error
		if written, err = t.terminalFile.Write(p[:gap]); err != nil {
			return written, err
		}
		if err := t.release(); err != nil {
			return written, err
		}
	}
	for _, b := range p[written:] {
		t.stream.advance(b)
	}
	n, err := t.terminalFile.Write(p[written:])
	return written + n, err
}

// outOfBand is the writer for notifications and the clipboard. Each write must consist of whole sequences.
func (t *terminal) outOfBand() io.Writer {
	return writerFunc(func(p []byte) (int, error) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.held = append(t.held, p...)
		return len(p), t.release()
	})
}

// release writes what is held back, if the stream allows it.
func (t *terminal) release() error {
	if !t.stream.atGap() {
		return nil
	}
	_, err := t.terminalFile.Write(t.held)
	t.held = nil
	return err
}

// writerFunc adapts a function to io.Writer.
type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

type sequencePart uint8

const (
	inText         sequencePart = iota
	afterEscape                 // ESC
	inIntermediate              // ESC ( and the like
	inCSI                       // ESC [
	inString                    // OSC, DCS, APC, PM or SOS
	inStringEscape              // an ESC inside a string
)

// streamState follows a stream of UTF-8 and escape sequences. The parser of x/ansi does not serve here: it ends a
// string at the byte 0x9c, which is part of characters such as the ✳ in an agent's window title.
type streamState struct {
	part       sequencePart
	missing    int  // bytes of the current character
	endsAtBell bool // the string is an OSC
}

// atGap reports whether the stream is inside neither a sequence nor a character.
func (s *streamState) atGap() bool { return s.part == inText && s.missing == 0 }

func (s *streamState) advance(b byte) {
	switch {
	case b == xansi.CAN || b == xansi.SUB:
		*s = streamState{}
	case b == xansi.ESC && s.part == inString:
		s.part = inStringEscape
	case b == xansi.ESC && s.part == inStringEscape: // doubled, to pass through tmux
		s.part = inString
	case b == xansi.ESC:
		*s = streamState{part: afterEscape}
	case s.part == inText:
		s.advanceText(b)
	case s.part == inString:
		if b == xansi.BEL && s.endsAtBell {
			s.part = inText
		}
	case s.part == inCSI:
		if b >= '@' && b <= '~' {
			s.part = inText
		}
	default:
		s.advanceEscape(b)
	}
}

func (s *streamState) advanceText(b byte) {
	switch leadingOnes := bits.LeadingZeros8(^b); leadingOnes {
	case 1:
		s.missing = max(s.missing-1, 0)
	case 2, 3, 4:
		s.missing = leadingOnes - 1
	default:
		s.missing = 0
	}
}

func (s *streamState) advanceEscape(b byte) {
	switch {
	case b < ' ': // a control is carried out in the middle of a sequence
	case b < '0':
		s.part = inIntermediate
	case s.part == inIntermediate:
		s.part = inText
	case b == '[':
		s.part = inCSI
	case b == ']' || b == 'P' || b == '_' || b == '^' || b == 'X':
		s.part = inString
		s.endsAtBell = b == ']'
	default:
		s.part = inText
	}
}
