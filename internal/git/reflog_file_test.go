package git

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestALogReadFromItsFileIsWhatGitReads(t *testing.T) {
	const ref = Heads + "topic/one"
	dir := Dir(t.TempDir())
	git := func(args ...string) string {
		out, err := dir.Read(t.Context(), args...)
		if err != nil {
			t.Fatal(err)
		}
		return out
	}
	git("init", "-b", "topic/one")
	for _, subject := range []string{"First", "With > and\ta tab"} {
		git("commit", "--allow-empty", "-m", subject)
	}
	git("commit", "--allow-empty", "--amend", "-m", "Amended")
	git("reset", "--hard", "HEAD~")
	git("update-ref", ref, "HEAD@{1}") // it has no action
	tip := git("rev-parse", "HEAD")
	checkout, _ := Locate(string(dir))
	path := filepath.Join(checkout.Common, "logs", ref)
	data, err := os.ReadFile(path)
	if err != nil {
		t.Skip("this git keeps no log files")
	}
	written := string(data)
	entry := func(commit, rest string) string { return tip + " " + commit + " A <a@b> " + rest }
	const usual = "1700000000 +0100\tcommit: Work\n"
	for name, c := range map[string]struct {
		file     string
		fromFile bool
	}{
		"as written":        {written, true},
		"a pruned commit":   {entry(strings.Repeat("1", len(tip)), usual) + written, true},
		"a deletion":        {entry(strings.Repeat("0", len(tip)), usual) + written, true},
		"no date":           {entry(tip, "0 +0100\tcommit: Work\n") + written, false},
		"a name for an id":  {entry("HEAD", usual) + written, false},
		"a torn last line":  {written + entry(tip, "1700000000 +0100\tcomm"), false},
		"a line of rubbish": {"rubbish\n" + written, false},
		"empty":             {"", false},
	} {
		if err := os.WriteFile(path, []byte(c.file), 0o600); err != nil {
			t.Fatal(err)
		}
		if read := checkout.logFile(ref) != nil; read != c.fromFile {
			t.Errorf("%s: read from the file: %v", name, read)
		}
		want, err := dir.readLogs(t.Context(), ref)
		if err != nil {
			t.Fatal(err)
		}
		got, err := checkout.branchLogs(t.Context(), map[string]string{ref: tip}, func(id string) bool { return id == tip })
		if err != nil || !slices.Equal(got[ref], want[ref]) {
			t.Errorf("%s: %v\n got %v\nwant %v", name, err, got[ref], want[ref])
		}
	}
}
