package claude

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"handoff-tui/internal/agent"
)

func readWhole(t *testing.T, path string) *agent.Transcript {
	t.Helper()
	transcript, err := agent.ReadTail(path, new(Backend).Decode, math.MaxInt32, math.MaxInt32)
	if err != nil {
		t.Fatal(err)
	}
	return transcript
}

func briefs(transcript *agent.Transcript) string {
	var lines []string
	for _, e := range transcript.Entries {
		lines = append(lines, e.Brief())
	}
	return strings.Join(lines, "\n")
}

func TestRecordedTranscripts(t *testing.T) {
	for _, c := range []struct {
		name     string
		turnOver bool
		last     agent.Kind
		open     string
		says     string
	}{
		{"edit", true, agent.Message, "", "Edit: main.go\nWrite: NOTES.md"},
		{"permission", false, agent.Call, "Bash", "SCENARIO:permission"},
		{"question", false, agent.Call, "AskUserQuestion", "Ask: Which"},
		{"error-500", true, agent.APIError, "", "API Error: 500"},
		{"hang", false, agent.Prompt, "", "SCENARIO:hang"},
		{"subagent", true, agent.Message, "", "Agent: Survey the repo"},
	} {
		got := readWhole(t, "testdata/transcripts/"+c.name+".jsonl")
		open := ""
		if calls := got.OpenCalls(); len(calls) > 0 {
			open = calls[0].Tool
		}
		if got.TurnOver != c.turnOver || got.Entries[len(got.Entries)-1].Kind != c.last || open != c.open ||
			!strings.Contains(briefs(got), c.says) ||
			strings.Contains(briefs(got), "no result") {
			t.Errorf("%s: turn over %v, open %q:\n%s", c.name, got.TurnOver, open, briefs(got))
		}
	}
	if edit := readWhole(
		t,
		"testdata/transcripts/edit.jsonl",
	); edit.Branch != "worktree-greeting" || edit.Model != "claude-opus-5-5" ||
		edit.Context == 0 {
		t.Errorf("edit: branch %q, model %q, context %d", edit.Branch, edit.Model, edit.Context)
	}
	if agents := new(Backend).Subagents(
		"testdata/transcripts/subagent.jsonl",
		nil,
	); len(agents) != 1 || !agents[0].Finished ||
		agents[0].Description != "Survey the repo" {
		t.Errorf("subagents: %+v", agents)
	}
}

func prompted(text string) string {
	return fmt.Sprintf(`{"type":"user","message":{"content":%q}}`+"\n", text)
}

func called(message, id, command string) string {
	return fmt.Sprintf(
		`{"type":"assistant","message":{"id":%q,"stop_reason":"tool_use","content":[{"type":"tool_use",`+
			`"id":%q,"name":"Bash","input":{"command":%q}}]}}`+"\n",
		message,
		id,
		command,
	)
}

func resulted(id, text string) string {
	return `{"type":"user","message":{"content":[{"tool_use_id":"` + id + `","content":"` + text + `"}]}}` + "\n"
}

func written(t *testing.T, records ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "a1.jsonl")
	put(t, path, strings.Join(records, ""))
	return path
}

func appendTo(t *testing.T, path, text string) {
	t.Helper()
	file, err := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := file.WriteString(text); errors.Join(err, file.Close()) != nil {
		t.Fatal("cannot append to", path)
	}
}

func TestAHalfWrittenLineWaitsForItsEnd(t *testing.T) {
	const recording = "testdata/transcripts/edit.jsonl"
	data, _ := os.ReadFile(recording)
	path := written(t)
	growing := readWhole(t, path)
	for piece := range slices.Chunk(data, 97) {
		appendTo(t, path, string(piece))
		if _, err := growing.Advance(math.MaxInt64); err != nil || growing.Behind() {
			t.Fatal(err, growing.Behind())
		}
	}
	if whole := readWhole(t, recording); !slices.Equal(growing.Entries, whole.Entries) {
		t.Errorf("read in pieces:\n%s\nread whole:\n%s", briefs(growing), briefs(whole))
	}
}

func TestALineOf50MBIsLeftOutAndItsCallDoesNotStayOpen(t *testing.T) {
	path := written(
		t,
		called("m1", "c1", "cat dump"),
		resulted("c1", strings.Repeat("x", 50<<20)),
		called("m2", "c2", "npm publish"),
	)
	const want = "Bash: cat dump → failed: no result\na record of over 4 MiB is left out\nBash: npm publish"
	if got := readWhole(t, path); briefs(got) != want || len(got.OpenCalls()) != 1 {
		t.Errorf("got\n%s", briefs(got))
	}
	if tail, err := agent.ReadTail(
		path,
		new(Backend).Decode,
		24,
		1<<20,
	); err != nil || tail.Whole ||
		briefs(tail) != "Bash: npm publish" {
		t.Errorf("its tail: %+v, %v", tail, err)
	}
}

func TestCallsOfOneReplyAreOpenTogether(t *testing.T) {
	got := readWhole(
		t,
		written(t, called("m1", "c1", "a"), called("m1", "c2", "b"), called("m1", "c3", "c"), resulted("c2", "ok")),
	)
	if open := got.OpenCalls(); len(open) != 2 || open[0].Text != "a" || open[1].Text != "c" ||
		len(new(*got).Take(false)) != 0 {
		t.Errorf("got\n%s", briefs(got))
	}
}

func TestAnAdvanceThatStopsShortSaysSo(t *testing.T) {
	path := written(t)
	transcript := readWhole(t, path)
	appendTo(t, path, prompted("one")+prompted("two"))
	for _, behind := range []bool{true, false} {
		if _, err := transcript.Advance(1); err != nil || transcript.Behind() != behind {
			t.Fatalf("after %q: behind is %v, %v", briefs(transcript), transcript.Behind(), err)
		}
	}
}

func TestATranscriptThatIsNoLongerTheSameSaysSo(t *testing.T) {
	for name, change := range map[string]func(path string){
		"truncated":           func(path string) { put(t, path, prompted("1")) },
		"truncated and grown": func(path string) { put(t, path, prompted(strings.Repeat("longer ", 20))) },
		"moved":               func(path string) { _ = os.Rename(path, path+".moved") },
		"replaced":            func(path string) { _ = os.Rename(written(t, prompted("one"), prompted("two")), path) },
	} {
		path := written(t, prompted("one"))
		transcript := readWhole(t, path)
		change(path)
		if _, err := transcript.Advance(math.MaxInt64); !errors.Is(err, agent.ErrReplaced) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestATranscriptIsFoundWhereverItHasMoved(t *testing.T) {
	home := Home(t.TempDir())
	s := &Session{Job: &Job{SessionID: "a1", LaunchDir: "/srv/shop", TranscriptHint: home.Path("daemon", "control.key")}}
	if put(t, s.TranscriptHint, "secret"); home.FindTranscript(s) != "" {
		t.Error("a file of another name is taken for the transcript")
	}
	for _, project := range []string{"-srv-shop", "-srv-shop--claude-worktrees-auth"} {
		path := home.Path("projects", project, "a1.jsonl")
		if put(t, path, ""); home.FindTranscript(s) != path || os.Remove(path) != nil {
			t.Errorf("it is not found in %s", project)
		}
	}
}

func TestALoopIsOneCallWithOneResultInOneTurn(t *testing.T) {
	loop := strings.Repeat(called("m", "c", "make")+resulted("c", "error"), 5)
	for name, c := range map[string]struct {
		after string
		want  int
	}{
		"five in a row":        {"", 5},
		"and a sixth begun":    {called("m", "c", "make"), 5},
		"then another call":    {called("m", "c", "make test"), 0},
		"then another result":  {called("m", "c", "make") + resulted("c", "ok"), 1},
		"then a new prompt":    {prompted("go on"), 0},
		"then woken by a task": {prompted("<task-notification>"), 0},
	} {
		if _, got := readWhole(t, written(t, loop, c.after)).Repeats(); got != c.want {
			t.Errorf("%s: %d repeats, want %d", name, got, c.want)
		}
	}
}

func TestARequestShowsWhatIsHiddenInIt(t *testing.T) {
	record := strings.Replace(called("m", "c", "rm -rf build#ls"), "#", `\r\u001b[2K`, 1)
	got, _ := describe(readWhole(t, written(t, record)).OpenCalls()[0])
	if want := "Run a command\n\n" + `rm -rf build\r\x1b[2Kls`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzTranscript(f *testing.F) {
	f.Add(prompted("go") + called("m", "c", "make") + resulted("c", `\u001b[31mred\r`))
	f.Add(
		`{"type":"assistant","gitBranch":"\u202e","message":{"model":"\u0007","content":[{"type":"text",` +
			`"text":"\u009b2J"},{"type":"tool_use","name":"\b","input":[1]}]}}`,
	)
	f.Add(
		`{"type":"api-request","querySource":"repl_main_thread"}` + "\n" + `{"type":"system",` +
			`"subtype":"compact_boundary"}` + "\n" + prompted(
			interrupted,
		),
	)
	f.Fuzz(func(t *testing.T, text string) {
		var transcript agent.Transcript
		for line := range strings.Lines(text) {
			new(Backend).Decode(&transcript, []byte(line))
		}
		requireShowable(t, transcript.Model, transcript.Branch)
		for _, e := range transcript.Entries {
			request, _ := describe(e)
			requireShowable(t, e.Text, e.Tool, e.Result, e.Brief(), request)
		}
		if _, repeats := transcript.Repeats(); repeats > len(transcript.Entries) ||
			len(new(transcript).Take(false)) > len(transcript.Entries) {
			t.Fatal("it counts more entries than it has")
		}
	})
}

func TestAMessageTakenInMidTurnIsInTheLog(t *testing.T) {
	const absorbed = `{"type":"attachment","attachment":{"type":"queued_command","prompt":"Use the queue."}}` + "\n"
	got := readWhole(t, written(t, called("m", "c", "make"), resulted("c", "ok"), absorbed))
	if last := got.Entries[len(got.Entries)-1]; last.Kind != agent.Prompt || last.Text != "Use the queue." ||
		got.TurnOver {
		t.Errorf("got\n%s", briefs(got))
	}
}

func TestARecordsTypeIsFoundWhereverItStands(t *testing.T) {
	content := strings.Repeat("x", 100_000)
	for _, c := range []struct{ name, line, want string }{
		{"after a long attachment", `{"attachment":{"content":"` + content + `"},"type":"attachment"}`, "attachment"},
		{"after a long message", `{"message":{"content":"` + content + `"},"type":"assistant"}`, "assistant"},
		{"before an attachment", `{"type":"user","attachment":{"type":"model"}}`, "user"},
		{"after a nested attachment", `{"message":{"attachment":{},"content":"` + content + `"},"type":"user"}`, "user"},
	} {
		if got := recordType([]byte(c.line)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
