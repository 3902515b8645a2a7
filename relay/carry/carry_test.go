package carry

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/agent/claude"
	"handoff-tui/internal/config"
	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
)

const handoffText = "# Parser\n\nHalf of it is built.\n\n## Next steps\n\n1. Build the other half\n"

// checkout is a real repository with uncommitted files, and the transcripts of the sessions in it.
type checkout struct {
	*testing.T
	top  string
	home claude.Home
}

func newCheckout(t *testing.T) checkout {
	c := checkout{t, files.Resolve(t.TempDir()), claude.Home(t.TempDir())}
	t.Setenv("HOME", t.TempDir())
	c.sh(`git init -q; mkdir old; touch old/a; git add .
		git -c user.name=D -c user.email=d@example.invalid commit -qm a
		touch -t 202001010000 diary.md parser.go lexer.go`)
	return c
}

func (c checkout) sh(script string) {
	c.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env = c.top, git.Scrub(os.Environ())
	if out, err := cmd.CombinedOutput(); err != nil {
		c.Fatalf("%v: %s", err, out)
	}
}

type block struct {
	Type    string            `json:"type"`
	ID      string            `json:"id,omitempty"`
	Name    string            `json:"name,omitempty"`
	Input   map[string]string `json:"input,omitempty"`
	Answers string            `json:"tool_use_id,omitempty"`
	Failed  bool              `json:"is_error,omitempty"`
}

func (c checkout) log(session string, b block) {
	c.Helper()
	slug := regexp.MustCompile(`[^a-zA-Z0-9]`).ReplaceAllString(c.top, "-")
	path := c.home.Path("projects", slug, session+".jsonl")
	line, _ := json.Marshal(struct {
		At      time.Time          `json:"timestamp"`
		Dir     string             `json:"cwd"`
		Message map[string][]block `json:"message"`
	}{time.Now().UTC(), c.top, map[string][]block{"content": {b}}})
	earlier, _ := os.ReadFile(path)
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	if err := os.WriteFile(path, append(append(earlier, line...), '\n'), 0o600); err != nil {
		c.Fatal(err)
	}
}

// call logs a tool call around the script that has its effect.
func (c checkout) call(session, tool, script string, input map[string]string) {
	c.log(session, block{Type: "tool_use", ID: "1", Name: tool, Input: input})
	c.sh(script)
	c.log(session, block{Type: "tool_result", Answers: "1", Failed: script == ""})
}

func (c checkout) write(session, path, text string) {
	input := map[string]string{"file_path": filepath.Join(c.top, path), "content": text}
	c.call(session, "Write", "printf %s '"+text+"' >"+path, input)
}

func (c checkout) run(session, command string) {
	c.call(session, "Bash", command, map[string]string{"command": command})
}

func (c checkout) carries(want string) {
	c.Helper()
	from, _ := git.Locate(c.top)
	list, err := Choose(c.Context(), Request{
		Config:  config.Config{Agents: agent.Backends{&claude.Backend{CLI: claude.CLI{Home: c.home}}}},
		Handoff: handoff.Read(filepath.Join(c.top, "HANDOFF.md")), From: from, AtHead: true,
	})
	if got := strings.Join(list.Carried(), " "); err != nil || got != want {
		c.Errorf("it carries %q (%v), want %q", got, err, want)
	}
}

func TestTheWritersEditsAndItsSubagentsGoAlong(t *testing.T) {
	c := newCheckout(t)
	c.write("writer", "parser.go", "half")
	c.write("writer/subagents/agent-1", "lexer.go", "half")
	c.call("writer", "Read", "true", map[string]string{"file_path": filepath.Join(c.top, "diary.md")})
	c.call("writer", "Edit", "", map[string]string{"file_path": filepath.Join(c.top, "diary.md")})
	c.write("writer", "HANDOFF.md", handoffText)
	c.write("reader", "other.go", "unrelated")
	c.run("reader", "cat HANDOFF.md")
	c.carries("lexer.go parser.go")
}

func TestEditsAndAHandoffMadeWithTheShell(t *testing.T) {
	c := newCheckout(t)
	c.run("writer", "cat diary.md; rm -r old; mv lexer.go scanner.go")
	c.run("writer", `awk 'BEGIN { print "x" >"parser.go" }'`)
	c.call("writer", "Bash", "touch saved-meanwhile.md", map[string]string{"command": "make test"})
	c.run("writer", "cat >HANDOFF.md <<'E'\n"+handoffText+"E\n")
	c.carries("old/a parser.go scanner.go")
}

func TestAHandoffKeepsItsWriterUntilItIsReplaced(t *testing.T) {
	c := newCheckout(t)
	c.write("writer", "parser.go", "half")
	c.write("writer", "lexer.go", "half")
	c.write("writer", "HANDOFF.md", handoffText)
	c.sh("echo 'Do not commit lexer.go.' >>HANDOFF.md; touch -t 209901010000 HANDOFF.md")
	c.carries("parser.go")
	c.sh("echo '# Another task, typed by hand' >HANDOFF.md; touch -t 209901010000 HANDOFF.md")
	c.carries("")
}

func TestAStagedRenameGoesAlongWhole(t *testing.T) {
	c := newCheckout(t)
	c.sh("git mv old/a new.go; echo 'new.go is the renamed module.' >HANDOFF.md")
	c.carries("new.go old/a")
	c.sh("echo 'I moved old/a away.' >HANDOFF.md")
	c.carries("new.go old/a")
	c.sh("echo 'I moved old/a away. Never commit new.go.' >HANDOFF.md")
	c.carries("old/a")
	c.sh("echo 'Another task.' >HANDOFF.md")
	c.carries("")
}

func TestAReasonIsWordedForSeveralFiles(t *testing.T) {
	for reason, want := range map[Reason]string{
		Unrelated:  "the handoff does not name them",
		Edited:     "the handoff's session edited them",
		Renamed:    "each is the other half of a rename",
		Coincident: "they changed while the handoff's session ran a command",
	} {
		if got := reason.Of(2); got != want {
			t.Errorf("%q is worded as %q", reason, got)
		}
	}
}
