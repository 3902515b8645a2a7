package git_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"handoff-tui/internal/git"
	"handoff-tui/internal/patch"
)

// described gives a line for each file of a patch.
func (r repo) described(p git.Patch, err error) string {
	r.t.Helper()
	r.must(err)
	files, err := patch.Parse(p.Text)
	r.must(err)
	signs := map[patch.Kind]string{patch.Added: "+", patch.Removed: "-", patch.Context: "=", patch.Remark: "#"}
	endings := map[patch.Ending]string{patch.CRLF: "<crlf>", patch.NoNewline: "<eof>"}
	var all strings.Builder
	for _, f := range patch.Assemble("", files).Files {
		fmt.Fprintf(&all, "%q %s", f.Path, f.Status)
		for _, l := range f.Lines() {
			fmt.Fprintf(&all, " %s%s%s", signs[l.Kind], l.Text, endings[l.Ending])
		}
		all.WriteString("\n")
	}
	return all.String()
}

func TestAPatchReadsTheSameCommittedOrNotWhateverTheSettings(t *testing.T) {
	r := newRepo(t)
	path := func(name string) string { return filepath.Join(r.Repo, name) }
	for name, text := range map[string]string{
		".gitattributes": "*.txt diff=shout\n", "blank.txt": "a\n\nb\n", "crlf.txt": "a\r\n", "gone.txt": "-- gone\n",
		"old name": "it moves\n", "run me.sh": "true\n", "turns": "file\n", "touched": "same\n",
	} {
		r.Write(name, text)
	}
	r.git("add", "--all")
	r.git("commit", "-qm", "Start")
	from := r.git("rev-parse", "HEAD")
	for name, text := range map[string]string{
		"blank.txt": "a\n\nc", "crlf.txt": "b\r\n", "bin": "\x00\x01", "empty": "", "tab\t\"é\nx": "\x1b[2J\n",
		"日本 語.txt": "diff --git a/x b/x\n", "-dash": "++ x\n", "touched": "same\n",
	} {
		r.Write(name, text)
	}
	r.must(os.Rename(path("old name"), path("new name")))
	r.must(os.Remove(path("gone.txt")))
	r.must(os.Chmod(path("run me.sh"), 0o755))
	r.must(os.Remove(path("turns")))
	r.must(os.Symlink("bin", path("turns")))
	r.git("clone", "-q", r.Remote, "inner")
	inner := r.Git(path("inner"), "rev-parse", "HEAD")
	for _, setting := range []string{
		"diff.noprefix=true", "diff.mnemonicPrefix=true", "diff.external=false", "diff.shout.textconv=false",
		"diff.shout.command=false", "diff.suppressBlankEmpty=true", "color.ui=always", "diff.context=0",
		"diff.renames=false", "diff.submodule=log", "diff.ignoreSubmodules=all", "core.splitIndex=true",
	} {
		name, value, _ := strings.Cut(setting, "=")
		r.git("config", name, value)
	}
	want := `"-dash" new +++ x
"bin" new #binary, or too large to show
"blank.txt" modified =a = -b +c<eof>
"crlf.txt" modified -a<crlf> +b<crlf>
"empty" new #empty
"gone.txt" deleted --- gone
"inner" new #submodule +Subproject commit ` + inner + `
"new name" renamed #renamed from old name
"run me.sh" modified #mode 100644 → 100755
"tab\t\"é\nx" new +` + "\x1b[2J" + `
"turns" modified -file #symbolic link +bin<eof>
"日本 語.txt" new +diff --git a/x b/x
`
	status, err := r.dir.Status(t.Context())
	r.must(err)
	r.Write("unwanted", "not the session's\n")
	listing := func() string { return r.Run(r.Repo, "ls", "-lR", ".git").Stdout }
	before := listing()
	same(t, "uncommitted", r.described(r.checkout.WorktreePatch(t.Context(), from, status.Dirty)), want)
	same(t, "the git folder", listing(), before)

	r.must(os.Remove(path("unwanted")))
	r.git("add", "--all")
	r.git("commit", "-qm", "Change", "-m", "Why.")
	same(t, "committed", r.described(r.dir.Patch(t.Context(), from, "HEAD")), want)
	commits, err := r.dir.Log(t.Context(), from, "HEAD", 10)
	r.must(err)
	same(
		t,
		"the log",
		commits,
		[]git.Logged{{ID: r.git("rev-parse", "HEAD"), Parent: from, Subject: "Change", Body: "Why."}},
	)
}

func TestAPatchShowsAnUnresolvedConflict(t *testing.T) {
	r := newRepo(t)
	from := r.commit("a", "base\n")
	r.commit("a", "theirs\n")
	r.git("switch", "-qc", "work", from)
	r.commit("a", "ours\n")
	r.Run(r.Repo, "git", "merge", "main")
	same(t, "the patch", r.described(r.checkout.WorktreePatch(t.Context(), from, []string{"a"})),
		`"a" modified -base +<<<<<<< HEAD +ours +======= +theirs +>>>>>>> main`+"\n")
}

func TestAHugePatchIsCutAfterAWholeFile(t *testing.T) {
	r := newRepo(t)
	const size = 3 << 20
	var names []string
	for i := range git.MaxPatch/size + 2 {
		names = append(names, fmt.Sprint("big", i))
		r.Write(names[i], strings.Repeat("x", size)+"\n")
	}
	p, err := r.checkout.WorktreePatch(t.Context(), r.git("rev-parse", "HEAD"), names)
	r.must(err)
	files, err := patch.Parse(p.Text)
	r.must(err)
	same(t, "cut, and the files", fmt.Sprint(p.Cut, len(files)), fmt.Sprint(true, git.MaxPatch/size))
}
