package send

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"handoff-tui/internal/proc"
	"handoff-tui/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m, nil) }

const text = "# Goal\n\nShip; $(it) \x1b[2J\n"

func refuses(t *testing.T, r Request, cause string) {
	t.Helper()
	if receipt, err := Send(t.Context(), r); err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("to %s: want %q, got %v %v", r.To, cause, receipt, err)
	}
}

func isPrivateCopy(t *testing.T, path string) {
	t.Helper()
	data, err := os.ReadFile(path)
	if info, _ := os.Stat(path); err != nil || string(data) != text || info.Mode() != 0o600 {
		t.Errorf("%s: %q %v %v", path, data, info, err)
	}
}

func pathIn(line string) string {
	_, rest, _ := strings.Cut(line, "] Read ")
	path, _, _ := strings.Cut(rest, " and acknowledge in conversation.")
	return path
}

func TestBadRequests(t *testing.T) {
	dir := t.TempDir()
	refuses(t, Request{Text: "\ufeff \n", To: "file:" + dir + "/a"}, "empty")
	refuses(t, Request{Text: text, To: "tmux"}, "tmux:auto")
	refuses(t, Request{Text: text, To: "tmux:auto"}, "not installed")
	refuses(t, Request{Text: text, To: "tmux:auto", Filter: "("}, "--filter")
	refuses(t, Request{Text: text, To: "clipboard"}, "no clipboard tool")
	refuses(t, Request{Text: text, To: "file:" + dir}, "plain file")
	refuses(t, Request{Text: text, To: "file:" + dir + "/no/a"}, "folder that exists")
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestFileIsPrivateEvenWhenReplaced(t *testing.T) {
	path := testbed.New(t).Write("old.md", "readable by all")
	toHome := Request{Text: text, To: "file:~/old.md", Env: proc.Env{"HOME=" + filepath.Dir(path)}}
	if _, err := Send(t.Context(), toHome); err != nil {
		t.Fatal(err)
	}
	isPrivateCopy(t, path)
}

func TestClipboardPrefersAToolToTheTerminal(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/xclip", []byte("#!/bin/sh\numask 77; /bin/cat >\"$0.$2\"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	var terminal strings.Builder
	r := Request{Text: text, To: "clipboard", Env: proc.Env{"PATH=" + dir, "DISPLAY=:9"}, Terminal: &terminal}
	if _, err := Send(t.Context(), r); err != nil {
		t.Fatal(err)
	}
	isPrivateCopy(t, dir+"/xclip.clipboard")
	r.Text, r.Env = "hi\x1b", r.Env.Without("DISPLAY")
	if _, err := Send(t.Context(), r); err != nil || terminal.String() != "\x1b]52;c;aGkb\a" {
		t.Errorf("%q %v", terminal.String(), err)
	}
}

func TestSessionReadsInsideItsOwnDirectory(t *testing.T) {
	bed := testbed.New(t)
	dir := filepath.Dir(bed.Write("web/.keep", ""))
	before := bed.Git(dir, "status", "--porcelain", "-uall")
	var got string
	_, err := Send(t.Context(), Request{
		Text: text,
		To:   "session:7c5d",
		Session: func(_ context.Context, id string, line func(string) (string, error)) (err error) {
			got, err = line(dir)
			got = id + got
			return err
		},
	})
	if err != nil || !strings.HasPrefix(got, "7c5d[handoff from agent] Read "+dir+"/") ||
		bed.Git(dir, "status", "--porcelain", "-uall") != before {
		t.Errorf("%q %v", got, err)
	}
	isPrivateCopy(t, pathIn(got))
}
