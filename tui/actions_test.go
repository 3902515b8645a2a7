package tui

import (
	"errors"
	"testing"

	"handoff-tui/relay"
	"handoff-tui/relay/send"
)

func TestStopAsksFirst(t *testing.T) {
	s := open(t, fleet(t), 120, 30)
	s.press("s esc")
	s.called()
	s.press("s enter")
	s.called("Stop 7c5dcf5d")
	s.wants("✓ stopped auth-refresh")
}

func TestFailureTakesNoKeysFromAnOpenDialog(t *testing.T) {
	s := open(t, fleet(t), 120, 36)
	s.fake.err = errors.New("it is still alive")
	s.pressNow("s enter ?")
	s.finish()
	s.wants("Keys for ", "!it is still alive")
	s.press("?")
	s.wants("That did not work", "it is still alive", "!On a successor")
	s.press("enter")
	s.wants("!That did not work")
	s.called("Stop 7c5dcf5d")
}

func TestAttachAndContinue(t *testing.T) {
	s := open(t, fleet(t), 120, 30)
	s.press("enter c G c")
	s.wants("✓ continued old-flags")
	s.press("C")
	s.wants("✓ continued 2 sessions")
	s.called("Attach 7c5dcf5d", "Continue 0ddf1a95", "ContinueAll")
}

func TestAmendRelaunchesOnlyAfterTheEditorEndsWell(t *testing.T) {
	s := open(t, fleet(t), 120, 30)
	s.fake.relaunch = &relay.Relaunch{Row: s.successors.row()}
	s.press("a")
	s.called("Edit /drafts/amended.md", "Relaunch /drafts/amended.md")
	s.wants("✓ launched auth-refresh as d0c5517e")
	s.fake.err = errors.New("exit status 1")
	s.press("a")
	s.called("Edit /drafts/amended.md")
	s.wants("the editor failed", "the text is in /drafts/amended.md")
}

func TestDismissAndBringBack(t *testing.T) {
	state := fleet(t)
	state.Handoffs.List[0].Dismissed = true
	s := open(t, state, 120, 30)
	s.press("2 x")
	s.wants("✓ dismissed; the file stays", "!Receipts by email")
	s.press("v g x")
	s.wants("✓ brought back")
	s.called("Dismiss /home/u/shop/HANDOFF.md true", "Dismiss /home/u/shop/docs/handoffs/mail.md false")
}

func TestSendToEachKindOfTarget(t *testing.T) {
	for keys, to := range map[string]string{
		"enter":                       "clipboard",
		"j enter x esc enter o enter": "file:/o",
		"j j enter":                   "session:7c5dcf5d",
		"j j j j j j enter":           "tmux:%6",
	} {
		s := open(t, fleet(t), 120, 30)
		s.fake.panes = []send.Pane{{ID: "%6", Address: "work:1.0", Command: "claude", Dir: "/srv"}}
		s.press("2 j t")
		s.wants("Send Coupon totals", "work:1.0  claude in /srv")
		s.press(keys)
		s.called("Send /home/u/shop/HANDOFF.md " + to)
		s.wants("✓ sent to " + to)
	}
}

func TestCopyClaimsOnlyWhatIsKnown(t *testing.T) {
	s := open(t, fleet(t), 120, 30)
	s.cfg.ReadOnly = true
	s.press("y")
	s.called("Copy 7c5dcf5d")
	s.wants("✓ copied 7c5dcf5d")
	s.fake.copyNote = "sent to the terminal, which may ignore it"
	s.press("y")
	s.wants("7c5dcf5d sent to the terminal, which may ignore it", "!copied")
	s.fake.err = errors.New("xclip has no display")
	s.press("y")
	s.wants("xclip has no display", "!✓ copied")
}

func TestPanesReadThroughTheClient(t *testing.T) {
	s := open(t, fleet(t), 120, 40)
	s.press("j j tab")
	s.wants("the screen of rate-limits")
	s.press("tab tab")
	s.wants("4f2c1ab Add a limiter", "+1    −1    limits.go", "+ const burst = 10")
	s.press("tab")
	s.wants("Carry on.")
}
