package claude

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"handoff-tui/internal/agent"
)

const (
	dated      = `{"timestamp":"2027-01-04T13:00:00Z",`
	askedWhich = dated + `"type":"assistant","message":{"id":"m","stop_reason":"end_turn",` +
		`"usage":{"input_tokens":90000},"content":[{"type":"text","text":"Which one?"}]}}` + "\n"
	compacted = dated + `"type":"system","subtype":"compact_boundary","compactMetadata":{"postTokens":4000}}` + "\n"
)

func recap(size int) string {
	content := strings.Repeat("x", size)
	return dated + `"type":"user","isCompactSummary":true,"message":{"content":"` + content + `"}}` + "\n"
}

func slashCommand(name, args, output string) string {
	records := prompted("<command-name>"+name+"</command-name>\n<command-args>"+args+"</command-args>") +
		prompted("<local-command-stdout>"+output+"</local-command-stdout>")
	return strings.ReplaceAll(records, `{"type"`, dated+`"type"`)
}

func decoded(records ...string) *agent.Transcript {
	transcript := &agent.Transcript{}
	for line := range strings.Lines(strings.Join(records, "")) {
		new(Backend).Decode(transcript, []byte(line))
	}
	return transcript
}

func TestAnAsideNeitherOpensNorEndsATurn(t *testing.T) {
	effort := slashCommand("/effort", "high", "Set to high")
	for _, c := range []struct {
		name, records string
		over          bool
		last, shown   string
	}{
		{"a slash command", askedWhich + effort, true, "Which one?", "Which one?\n/effort high\nSet to high"},
		{"one in mid-turn", called("m", "c", "make") + effort, false, "make", "Bash: make\n/effort high\nSet to high"},
		{"a shell command", askedWhich + prompted("<bash-input>ls</bash-input>") + prompted("<bash-stdout>a</bash-stdout>"),
			true, "Which one?", "Which one?\n! ls\na"},
		{"a compaction", askedWhich + compacted + recap(9) + slashCommand("/compact", "", ""),
			true, "Which one?", "Which one?\nthe conversation was compacted\n/compact"},
		{"a cleared conversation", slashCommand("/clear", "", ""), true, "", "/clear"},
		{"a skill is a prompt", askedWhich + prompted("<command-message>x</command-message><command-name>/x</command-name>"),
			false, "/x", "Which one?\n/x"},
	} {
		transcript := decoded(c.records)
		log := transcript.Activity()
		if log.TurnEnded() != c.over || log.Last.Text != c.last || briefs(transcript) != c.shown {
			t.Errorf("%s: over %v, last %q:\n%s", c.name, log.TurnEnded(), log.Last.Text, briefs(transcript))
		}
	}
}

func TestAShortTailReachesPastAsides(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.jsonl")
	records := askedWhich + compacted + recap(100_000) + slashCommand("/compact", "", "Compacted")
	if err := os.WriteFile(path, []byte(records), 0o600); err != nil {
		t.Fatal(err)
	}
	transcript, err := agent.ReadTail(path, new(Backend).Decode, 2, tailReach)
	if err != nil {
		t.Fatal(err)
	}
	transcript.Keep(2)
	if log := transcript.Activity(); !log.TurnEnded() || log.Last.Text != "Which one?" {
		t.Errorf("got %+v", log)
	}
}

func TestTheContextIsItsSizeNow(t *testing.T) {
	const passes = `{"type":"assistant","message":{"usage":{"input_tokens":30,"cache_read_input_tokens":201000,` +
		`"iterations":[{"type":"message","input_tokens":10,"cache_read_input_tokens":100000},` +
		`{"type":"message","input_tokens":20,"cache_read_input_tokens":101000},` +
		`{"type":"advisor_message","input_tokens":7}]}}}`
	for records, want := range map[string]int{askedWhich: 90000, askedWhich + compacted: 4000, passes: 101020} {
		if got := decoded(records).Context; got != want {
			t.Errorf("got %d, want %d, of %s", got, want, records)
		}
	}
}

func TestPollingWithASleepIsNoRepeat(t *testing.T) {
	for command, want := range map[string]int{
		"sleep 30; gh pr checks":                  0,
		"python3 -c 'import time; time.sleep(5)'": 0,
		"grep sleep main.go":                      6,
	} {
		if _, got := decoded(strings.Repeat(called("m", "c", command)+resulted("c", "same"), 6)).Repeats(); got != want {
			t.Errorf("%s: %d repeats, want %d", command, got, want)
		}
	}
}

func TestWrappedNoticesShowNoTags(t *testing.T) {
	const (
		notification = "<task-notification>\n<task-id>b1</task-id>\n<summary>make has ended</summary>\n</task-notification>"
		banner       = notificationBanner + "\nNobody typed this.\n\n"
	)
	reminder := func(inside string) string { return "<system-reminder>\n" + inside + "\n</system-reminder>" }
	for content, want := range map[string]string{
		reminder(notification):          "make has ended",
		banner + notification:           "make has ended",
		reminder(banner + notification): "make has ended",
		reminder("<build-report>\n<exit-code>2</exit-code>\n</build-report>"): "build-report: exit-code: 2",
	} {
		transcript := decoded(prompted(content))
		if got := briefs(transcript); got != want || transcript.Entries[0].Kind != agent.Notice {
			t.Errorf("%q shows as %q", content, got)
		}
	}
}
