package tui

import (
	"errors"
	"strings"
	"testing"

	"handoff-tui/internal/agent"
	"handoff-tui/monitor"
)

var (
	textRequest       = agent.Request{Kind: agent.Text, Text: "Shall I publish?", Token: "t1"}
	permissionRequest = agent.Request{Kind: agent.Permission, Text: "Bash\ncommand: npm publish", Token: "t1"}
)

func withRequest(t *testing.T, request agent.Request) *screen {
	s := open(t, fleet(t), 120, 30)
	s.fake.request = request
	s.press("r")
	return s
}

func TestReplyWithText(t *testing.T) {
	s := withRequest(t, textRequest)
	s.wants("Reply to auth-refresh", "│ Shall I publish?")
	s.press("enter")
	s.called()
	s.press("n o ctrl+j esc r")
	s.pasteText("wait")
	s.press("enter")
	s.called(`Reply 7c5dcf5d "no\nwait" [] token=t1`)
	s.wants("✓ delivered to auth-refresh")
	s.press("r")
	s.wants("❯ ▏")
}

func TestAStrayEnterApprovesNothing(t *testing.T) {
	s := withRequest(t, permissionRequest)
	s.wants("command: npm publish", "1 Approve", "2 Deny")
	s.press("enter 3")
	s.called()
	s.press("1")
	s.called(`Reply 7c5dcf5d "" [{[1] }] token=t1`)
}

func TestQuestionsAreAnsweredTogether(t *testing.T) {
	s := withRequest(t, agent.Request{Kind: agent.Questions, Token: "t1", Questions: []agent.Question{
		{Question: "Which store?", Options: []agent.Option{{Label: "Redis"}, {Label: "Postgres"}}},
		{Question: "Which region?", Options: []agent.Option{{Label: "EU"}, {Label: "US"}}},
	}})
	s.wants("Question 1 of 2", "Which store?", "2 Postgres")
	s.press("2")
	s.wants("Question 2 of 2", "Which region?")
	s.called()
	s.press("down enter")
	s.called(`Reply 7c5dcf5d "" [{[2] } {[1] }] token=t1`)
}

func TestADenialTakesAReason(t *testing.T) {
	s := withRequest(t, permissionRequest)
	s.press("2 1 esc 2 n o")
	s.wants("reason, if you have one: ", "npm publish", "enter deny")
	s.called()
	s.press("enter")
	s.called(`Reply 7c5dcf5d "" [{[2] no}] token=t1`)
}

func TestAGrantSaysWhatItGrants(t *testing.T) {
	request := permissionRequest
	request.Grants = []agent.Option{{Label: "Always allow", Description: "Bash(npm *), for this session"}}
	s := withRequest(t, request)
	s.wants("3 Always allow", "Bash(npm *), for this session")
	s.press("3")
	s.called(`Reply 7c5dcf5d "" [{[3] }] token=t1`)
}

func TestSeveralOptionsAndOwnWords(t *testing.T) {
	options := []agent.Option{{Label: "Linux"}, {Label: "macOS"}, {Label: "Windows"}}
	s := withRequest(t, agent.Request{Kind: agent.Questions, Token: "t1", Questions: []agent.Question{
		{Question: "Which platforms?", Options: options, Multiple: true},
		{Question: "Which first?", Options: options},
	}})
	s.press("enter 1 2 3 2 enter 0 enter a n y enter")
	s.called(`Reply 7c5dcf5d "" [{[1 3] } {[] any}] token=t1`)
}

func TestAfterAnAnswerTheNextWaitingSessionIsSelected(t *testing.T) {
	state := fleet(t)
	state.Rows[3].Verdict = monitor.NeedsYou
	s := open(t, state, 120, 30)
	s.fake.request = permissionRequest
	s.press("r 1 r")
	s.wants("Reply to docs-site")
}

func TestUnknownDialogNeedsAnAttach(t *testing.T) {
	s := withRequest(t, agent.Request{Kind: agent.Dialog, Text: "Trust this folder?"})
	s.press("1 enter")
	s.wants("Trust this folder?", "Only an attach can answer")
	s.called()
}

func TestChangedRequestCannotBeAnsweredUnread(t *testing.T) {
	s := withRequest(t, permissionRequest)
	s.fake.err = agent.ErrChanged
	s.press("1 1")
	s.called(`Reply 7c5dcf5d "" [{[1] }] token=t1`)
	s.wants("nothing was sent", "!1 Approve")
}

func TestReplyThatFailsInTheBackgroundComesBackWithItsText(t *testing.T) {
	s := withRequest(t, textRequest)
	s.fake.err = errors.New("its input box holds a draft")
	s.pressNow("n o enter esc")
	s.wants("… answering auth-refresh", "!Reply to")
	s.finish()
	s.wants("❯ no", "✕ its input box holds a draft", "!… answering")
}

func TestAnEditKeepsItsIndentation(t *testing.T) {
	s := withRequest(
		t,
		agent.Request{Kind: agent.Permission, Format: agent.Diff, Text: "Edit a.py\n\n if x:\n-    y  = 1\n+  y = 1"},
	)
	s.wants("│  if x:", "│ -    y  = 1", "│ +  y = 1")
}

func TestTheReasonOfAFailedDenialIsOfferedAgain(t *testing.T) {
	s := withRequest(t, permissionRequest)
	s.fake.err = errors.New("its screen did not appear")
	s.press("2 n o enter 2 t enter")
	s.called(`Reply 7c5dcf5d "" [{[2] no}] token=t1`, `Reply 7c5dcf5d "" [{[2] not}] token=t1`)
	s.fake.err = agent.ErrChanged
	s.press("2 enter")
	s.wants("You had typed: not", "nothing was sent")
}

func TestWordsTypedWhileAReplyIsSentAreKept(t *testing.T) {
	s := withRequest(t, textRequest)
	s.fake.hold = make(chan struct{})
	s.pressNow("n o enter esc r")
	s.waitFor("❯ no")
	s.pressNow("w esc")
	close(s.fake.hold)
	s.finish()
	s.selectRow("7c5dcf5d")
	s.press("r")
	s.wants("❯ now")
}

func TestAReplyThatQuittingCutsShortIsPrinted(t *testing.T) {
	s := withRequest(t, textRequest)
	s.fake.hold = make(chan struct{})
	s.pressNow("n o enter")
	if err := s.exit(); err == nil || !strings.HasSuffix(err.Error(), "you had typed:\nno") {
		t.Errorf("the exit says %v", err)
	}
}

func TestTheAnswerThatIsRepliedToIsMarkdown(t *testing.T) {
	s := withRequest(t, agent.Request{Kind: agent.Text, Text: "## Done\n\n- **all** of `limit.go`"})
	s.wants("│ Done", "│ • all of limit.go")
}

func TestInASmallWindowTheOptionsDoNotHideTheRequest(t *testing.T) {
	s := open(t, fleet(t), 44, 12)
	s.fake.request = agent.Request{Kind: agent.Questions, Questions: []agent.Question{{
		Question: "Run a command\n\nrm -rf build",
		Options: []agent.Option{
			{Label: "Once", Description: strings.Repeat("this time only ", 5)},
			{Label: "Always", Description: strings.Repeat("from now on ", 9) + "everywhere"},
		},
	}}}
	s.press("r")
	s.wants("rm -rf build", "1 Once", "more lines")
	s.press("down down")
	s.wants("2 Always", "everywhere")
}
