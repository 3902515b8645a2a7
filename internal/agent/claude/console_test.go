package claude

import (
	"strings"
	"testing"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/tty"
)

func TestADialogThatArrivesInPiecesIsNotRefused(t *testing.T) {
	dashes := strings.Repeat("╌", 40)
	frame := strings.Join([]string{
		strings.Repeat("─", 40), " Bash command", dashes, " touch released", dashes,
		" Do you want to proceed?", " ❯ 1. Yes", "   2. No",
	}, "\r\n")
	call := agent.Entry{Tool: "Bash", Input: `{"command":"touch released"}`}
	console := newConsole(&tty.Child{})
	for cut := range frame {
		console.recording = []byte(frame[:cut])
		if !console.View().Dialog() {
			continue
		}
		rest := frame[cut:]
		found := console.ShowsSoon(t.Context(), func(v View) bool {
			_, _ = console.Write([]byte(rest))
			rest = ""
			return v.ApprovalKey(call) == "1"
		})
		if !found {
			t.Errorf("no key was found when the first piece was %q", frame[:cut])
		}
	}
}
