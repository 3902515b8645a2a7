package claude

import (
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
)

const (
	solidRule, dashedRule = "──────────\n", "╌╌╌╌╌╌╌╌╌╌\n"
	proceed               = " Do you want to proceed?\n ❯ 1. Yes\n   2. No\n\n Esc to cancel\n\n" + solidRule
)

func viewOf(screen string) View {
	return newView([]byte(screen), func(styled []byte) []string { return ansi.Replay(styled).Lines })
}

func TestViewTellsWhereKeysWouldGo(t *testing.T) {
	box := func(text string) string {
		return "❯ an earlier message\n" + solidRule + "❯\u00a0" + text + "\n" + solidRule + "  footer\n"
	}
	for _, c := range []struct {
		name, screen         string
		input, draft, dialog bool
	}{
		{"an empty box", box(""), true, false, false},
		{"a hint", box("\x1b[7mP\x1b[27m\x1b[2mress up to edit\x1b[22m"), true, false, false},
		{"a hint in Japanese", box("\x1b[2mテストを実行\x1b[22m"), true, false, false},
		{"a command with a hint after it", box("/model \x1b[2m[name]\x1b[22m"), true, true, false},
		{"a draft with the cursor at its start", box("\x1b[7mm\x1b[27my draft"), true, true, false},
		{"a draft in colour", box("\x1b[38;2;2;2;2mmine\x1b[38;5;2m too"), true, true, false},
		{"a draft after faint conversation", "\x1b[2mold\x1b[m\n" + box("mine"), true, true, false},
		{"a draft that looks like a choice", box("1. Yes"), true, true, false},
		{"a draft that quotes a dialog", box("see\n  " + solidRule + "  ❯ 1. Yes"), true, true, false},
		{"a conversation that quotes a dialog", proceed + box(""), true, false, false},
		{"a permission prompt", solidRule + proceed, false, false, true},
		{
			"a question on its last option",
			solidRule + "  1. Redis\n" + solidRule + "❯ 2. Chat about this\n\nEsc to cancel\n" + solidRule, false, false,
			true,
		},
		{"nothing yet", "", false, false, false},
	} {
		if v := viewOf(c.screen); v.HasInput() != c.input || v.Draft() != c.draft || v.Dialog() != c.dialog {
			t.Errorf("%s: input %t, draft %t, dialog %t", c.name, v.HasInput(), v.Draft(), v.Dialog())
		}
	}
}

// besidePanel draws a screen as it is once a file has been edited.
func besidePanel(screen string) string {
	const width = 40
	var drawn strings.Builder
	for line := range strings.SplitSeq(screen, "\n") {
		fill := " "
		if isRule(line) {
			fill = "─"
		}
		drawn.WriteString(line + strings.Repeat(fill, width-utf8.RuneCountInString(line)) + "│ notes.txt +1\n")
	}
	return drawn.String()
}

func TestAPlanIsApprovedWithoutTurningOnAutoMode(t *testing.T) {
	const choices = "   ❯ 1. Yes, and use auto mode\n     2. Yes, manually approve edits\n"
	if key := viewOf(choices + solidRule).ApprovalKey(agent.Entry{Tool: planTool}); key != "2" {
		t.Errorf("the key is %q", key)
	}
}

func TestViewApprovesOnlyWhatItShows(t *testing.T) {
	bash := func(command string) agent.Entry {
		return agent.Entry{Tool: "Bash", Input: `{"command":` + strconv.Quote(command) + `}`}
	}
	write := agent.Entry{Tool: "Write", Text: "notes.txt", Input: `{"file_path":"/srv/notes.txt"}`}
	query := agent.Entry{Tool: "mcp__db__run_query", Input: `{"table":"products","limit":5}`}
	fetch := agent.Entry{Tool: "WebFetch", Input: `{"url":"http://localhost/a"}`}
	const mcpHeading = " Tool use\n db — Run Query Tool: (MCP)"
	prompt := func(heading, shown string) string {
		return "  ⎿  $ npm test\n" + solidRule + heading + "\n" + dashedRule + shown + "\n" + dashedRule + proceed
	}
	tall := strings.Repeat(" │ touch a\n", 8) + " │ touch last\n" + dashedRule + proceed
	for _, c := range []struct {
		name, screen string
		call         agent.Entry
		want         bool
	}{
		{"the command", prompt(" Bash command", " npm test"), bash("npm test"), true},
		{"wrapped", prompt(" Bash command", " │ npm\n │ test"), bash("npm test"), true},
		{"the next command", prompt(" Bash command", " npm publish"), bash("npm test"), false},
		{"a command that only starts alike", prompt(" Bash command", " npm test && npm publish"), bash("npm test"), false},
		{"a command that is only its end", prompt(" Bash command", " test"), bash("npm test"), false},
		{"the end of a tall one", tall, bash(strings.Repeat("touch a\n", 80) + "touch last"), true},
		{"the end of another tall one", tall, bash(strings.Repeat("touch a\n", 80)), false},
		{"the file", prompt(" Create file\n notes.txt", " 1 one"), write, true},
		{"another file", prompt(" Create file\n keys.txt", " 1 one"), write, false},
		{"a file of that name in another folder", prompt(" Edit file\n old/notes.txt", " 1 one"), write, false},
		{"a file that quotes its name", prompt(" Edit file\n .env", " 1 notes.txt"), write, false},
		{"the command beside a panel", besidePanel(prompt(" Bash command", " npm test")), bash("npm test"), true},
		{"the file beside a panel", besidePanel(prompt(" Edit file\n notes.txt", " 1 one")), write, true},
		{"a file that only the panel names", besidePanel(prompt(" Edit file\n .env", " 1 one")), write, false},
		{"the arguments", prompt(mcpHeading, " table: \"products\"\n limit: 5"), query, true},
		{"other arguments", prompt(mcpHeading, " table: \"salaries\"\n limit: 5"), query, false},
		{"another tool", prompt(" Tool use\n db — Drop Tool: (MCP)", " table: \"products\"\n limit: 5"), query, false},
		{"the address", prompt(" Fetch", " url: http://localhost/a"), fetch, true},
		{"another address", prompt(" Fetch", " url: http://localhost/b"), fetch, false},
		{"a call with nothing to compare", prompt(" Edit file\n .env", " 1 one"), agent.Entry{Tool: "Update"}, false},
		{"a command that names the file", prompt(" Bash command", " rm notes.txt"), write, false},
		{"no prompt", solidRule + "❯ npm test\n" + solidRule, bash("npm test"), false},
	} {
		if got := viewOf(c.screen).ApprovalKey(c.call) == "1"; got != c.want {
			t.Errorf("%s: %t, want %t", c.name, got, c.want)
		}
	}
}
