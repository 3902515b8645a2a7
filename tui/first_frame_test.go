package tui

import (
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"
	xansi "github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

func TestTheAlternateScreenIsEnteredAndLeftOnce(t *testing.T) {
	const enter, leave = xansi.SetModeAltScreenSaveCursor, xansi.ResetModeAltScreenSaveCursor
	for name, c := range map[string]struct {
		renderer []string
		times    int
	}{
		"with no frame of the renderer": {[]string{xansi.RequestBackgroundColor}, 1},
		"with one":                      {[]string{xansi.RequestBackgroundColor, enter + "second", leave}, 1},
		"with an attach":                {[]string{enter + "second", leave, enter + "third", leave}, 2},
	} {
		var file recordingFile
		screen := &earlyScreen{terminal: &terminal{terminalFile: &file}, profile: colorprofile.ASCII}
		screen.show("\x1b[31mfirst\x1b[m\nrow")
		for _, chunk := range c.renderer {
			write(t, screen, chunk)
		}
		screen.leave()
		got := file.String()
		if strings.Count(got, enter) != c.times || strings.Count(got, leave) != c.times {
			t.Errorf("%s: %q", name, got)
		}
		if want := "first\r\nrow" + xansi.Strip(strings.Join(c.renderer, "")); xansi.Strip(got) != want {
			t.Errorf("%s: the text of %q is not %q", name, got, want)
		}
		if strings.Contains(got, "[31m") {
			t.Errorf("%s: %q has a colour", name, got)
		}
	}
}

func TestFramesAreShownEarlyOnlyUntilTheRendererDraws(t *testing.T) {
	var file recordingFile
	screen := &earlyScreen{terminal: &terminal{terminalFile: &file}, profile: colorprofile.ASCII}
	shows := func(want string) {
		t.Helper()
		emulator := vt.NewEmulator(20, 2)
		write(t, emulator, file.String())
		if got := strings.TrimSpace(emulator.String()); got != want {
			t.Errorf("the screen shows %q, want %q", got, want)
		}
	}
	screen.show("the rows alone\nreading")
	screen.show("the rows\nlog")
	shows("the rows\nlog")
	write(t, screen, xansi.SetModeAltScreenSaveCursor+xansi.CursorHomePosition+xansi.EraseEntireScreen+"rendered")
	screen.show("too late")
	shows("rendered")
	if entered := strings.Count(file.String(), xansi.SetModeAltScreenSaveCursor); entered != 1 {
		t.Errorf("the alternate screen was entered %d times", entered)
	}
}
