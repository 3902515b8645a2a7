package tui

import (
	"bytes"
	"io"
	"strings"
	"testing"
)

const notification = "\x1b]9;ready\x1b\\\a"

type recordingFile struct{ bytes.Buffer }

func (*recordingFile) Close() error { return nil }

func (*recordingFile) Fd() uintptr { return 0 }

func write(t *testing.T, w io.Writer, text string) {
	t.Helper()
	if n, err := io.WriteString(w, text); n != len(text) || err != nil {
		t.Fatalf("%d of %d bytes were written: %v", n, len(text), err)
	}
}

func TestNotificationWaitsForTheEndOfASequence(t *testing.T) {
	for _, sequence := range []string{
		"\x1b[38;2;1;2;3m",
		"\x1b[?2026h",
		"\x1b(B",
		"\x1b7",
		"\x1b]0;✳ working\a",
		"\x1b]8;;https://example.com\x1b\\",
		"\x1b_a\ab\x1b\\",
		"\x1bPtmux;\x1b\x1b]9;inner\x1b\x1b\\\x1b\\",
		"\x1b]0;cut off\x18",
		"語",
		"👍",
	} {
		for cut := 1; cut < len(sequence); cut++ {
			var file recordingFile
			term := &terminal{terminalFile: &file}
			write(t, term, "a"+sequence[:cut])
			write(t, term.outOfBand(), notification)
			write(t, term, sequence[cut:]+"b\x1b[")
			if got, want := file.String(), "a"+sequence+notification+"b\x1b["; got != want {
				t.Errorf("cut at %d: %q, not %q", cut, got, want)
			}
		}
	}
}

func TestNotificationIsImmediateBetweenSequences(t *testing.T) {
	var file recordingFile
	term := &terminal{terminalFile: &file}
	write(t, term, "\x1b[1mbold")
	write(t, term.outOfBand(), notification)
	if !strings.HasSuffix(file.String(), "bold"+notification) {
		t.Fatalf("the terminal got %q", &file)
	}
}

func TestNotificationsAreHeldAcrossSeveralWrites(t *testing.T) {
	var file recordingFile
	term := &terminal{terminalFile: &file}
	for _, chunk := range []string{"\x1b", "[1", "m"} {
		write(t, term.outOfBand(), notification)
		write(t, term, chunk)
	}
	if got, want := file.String(), notification+"\x1b[1m"+notification+notification; got != want {
		t.Fatalf("the terminal got %q, not %q", got, want)
	}
}
