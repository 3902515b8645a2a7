package tui

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	xansi "github.com/charmbracelet/x/ansi"

	"handoff-tui/internal/config"
	"handoff-tui/internal/proc"
	"handoff-tui/monitor"
)

// screen is a model with a still clock and a fake client. It plays Bubble Tea's part, one message at a time.
type screen struct {
	*model
	t       testing.TB
	fake    *fakeClient
	updates chan update
	cancel  context.CancelFunc
	hasQuit bool
}

func open(t testing.TB, state *monitor.Snapshot, width, height int) *screen {
	ctx, cancel := context.WithCancel(context.Background())
	cfg := config.Config{Settings: config.Defaults(), Env: proc.Env{"HOME=/home/u"}, Dir: "/"}
	s := &screen{t: t, fake: &fakeClient{}, updates: make(chan update, 4096), cancel: cancel}
	s.model = newModel(ctx, cfg, s.fake, state)
	s.send = func(u update) { s.updates <- u }
	s.time = func() time.Time { return noon }
	s.exec = func(c tea.ExecCommand, done tea.ExecCallback) tea.Cmd {
		return func() tea.Msg { return done(c.Run()) }
	}
	t.Cleanup(func() { _ = s.exit() })
	s.take(tea.WindowSizeMsg{Width: width, Height: height})
	return s
}

// exit does what Run does once the screen is restored, and returns what would be printed.
func (s *screen) exit() error {
	s.cancel()
	return s.shutDown()
}

// give gives the model one message, and carries out its command. Background work is not waited for.
func (s *screen) give(msg tea.Msg) {
	_, command := s.Update(msg)
	if command == nil {
		return
	}
	result := command()
	if _, quits := result.(tea.QuitMsg); quits {
		s.hasQuit = true
		return
	}
	s.give(result)
}

// finish applies all that background work sends, until none is left.
func (s *screen) finish() {
	for {
		s.goroutines.Wait()
		if len(s.updates) == 0 {
			return
		}
		s.give(<-s.updates)
	}
}

func (s *screen) take(msg tea.Msg) {
	s.give(msg)
	s.finish()
}

// press presses keys, and lets the work of each one finish.
func (s *screen) press(keys string) {
	for key := range strings.FieldsSeq(keys) {
		s.take(keyOf(key))
	}
}

// pressNow presses keys faster than any background work can answer.
func (s *screen) pressNow(keys string) {
	for key := range strings.FieldsSeq(keys) {
		s.give(keyOf(key))
	}
}

func (s *screen) pasteText(text string) { s.take(tea.PasteMsg{Content: text}) }

// waitFor applies what background work sends until the screen shows a text.
func (s *screen) waitFor(text string) {
	s.t.Helper()
	for !strings.Contains(s.String(), text) {
		select {
		case u := <-s.updates:
			s.give(u)
		case <-time.After(10 * time.Second):
			s.t.Fatalf("%q never appeared in:\n%s", text, s)
		}
	}
}

var namedKeys = map[string]tea.KeyPressMsg{
	"enter":     {Code: tea.KeyEnter},
	"backspace": {Code: tea.KeyBackspace},
	"esc":       {Code: tea.KeyEscape},
	"tab":       {Code: tea.KeyTab},
	"pgup":      {Code: tea.KeyPgUp},
	"down":      {Code: tea.KeyDown},
	"space":     {Code: tea.KeySpace, Text: " "},
	"ctrl+c":    {Code: 'c', Mod: tea.ModCtrl},
	"ctrl+j":    {Code: 'j', Mod: tea.ModCtrl},
}

func keyOf(name string) tea.KeyPressMsg {
	if key, ok := namedKeys[name]; ok {
		return key
	}
	return tea.KeyPressMsg{Code: []rune(name)[0], Text: name}
}

func (s *screen) String() string {
	rows := s.draw()
	for i, row := range rows {
		rows[i] = strings.TrimRight(xansi.Strip(row), " ")
	}
	return strings.Join(rows, "\n") + "\n"
}

// wants checks that the screen shows each text, and none that starts with "!".
func (s *screen) wants(texts ...string) {
	s.t.Helper()
	for _, wanted := range texts {
		text, absent := strings.CutPrefix(wanted, "!")
		if strings.Contains(s.String(), text) == absent {
			s.t.Fatalf("expected %q of:\n%s", wanted, s)
		}
	}
}

// called checks that the client got exactly these calls since the last check.
func (s *screen) called(want ...string) {
	s.t.Helper()
	if got := s.fake.takeCalls(); !slices.Equal(got, want) {
		s.t.Fatalf("the calls were\n%q, not\n%q, at:\n%s", got, want, s)
	}
}
