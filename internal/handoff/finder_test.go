package handoff_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/testbed"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func byName(root string, found []handoff.Found) map[string]handoff.Found {
	named := map[string]handoff.Found{}
	for _, f := range found {
		named[strings.TrimPrefix(f.Path, root+"/")] = f
	}
	return named
}

func TestScanLooksOnlyWhereHandoffsAreKept(t *testing.T) {
	bed, root := testbed.New(t), t.TempDir()
	listed := []string{"HANDOFF.md", "handover-2.MD", "api_Handoff.md", "whats-next.md", ".claude/handoff-x.md",
		".claude/.runtime/handoff/1.md",
		".claude/handoffs/a.md", "Docs/Handoffs/a.yaml", "handoff/a.json", "thoughts/shared/handoffs/x/a.md",
		".planning/phases/1/.continue-here.md",
		".ai/task-handoffs/A.md", ".claude/handoff/handoffs/feat/x/0001.md", "notes/deep/a.todo"}
	hidden := []string{"README.md", "src/HANDOFF.md", "handoffs/README.md", "plans/prose.md",
		".claude/handoff/HANDOFFS.md",
		".claude/handoff/handoffs/a/0002.md.bak", ".claude/worktrees/w/a.todo", ".claude/.runtime/handoff-tui/a.todo"}
	for _, name := range slices.Concat(listed, hidden) {
		bed.Write(filepath.Join(root, name), "About "+name)
	}
	bed.Write(filepath.Join(root, "plans/limits.md"), fixture(t, "plan"))
	outside := bed.Write(filepath.Join(t.TempDir(), "outside.md"), "private")
	must(t, os.Symlink(outside, filepath.Join(root, "handoffs/out.md")))

	found, watch := new(handoff.Finder).Scan(t.Context(), root, []string{"**/*.todo", "../*", "/etc/*", "["})
	named := byName(root, found)
	for _, name := range append(listed, "plans/limits.md") {
		if f := named[name]; f.Digest == "" || f.Text != "" {
			t.Errorf("%s: %+v", name, f)
		}
		delete(named, name)
	}
	if len(named) > 0 || !slices.Contains(watch, root) ||
		!slices.Contains(watch, filepath.Join(root, ".claude/handoffs")) {
		t.Errorf("also listed %v; watching %v", named, watch)
	}
}

func TestEmptyFoldersAreWatched(t *testing.T) {
	root := t.TempDir()
	must(t, os.MkdirAll(filepath.Join(root, handoff.RelayDir), 0o777))
	_, watch := new(handoff.Finder).Scan(t.Context(), root, nil)
	if len(watch) != 4 || watch[3] != filepath.Join(root, handoff.RelayDir) {
		t.Errorf("watching %v", watch)
	}
}

func TestBadFilesAreRefusedAndHideNothing(t *testing.T) {
	bed, root := testbed.New(t), t.TempDir()
	at := func(name string) string { return filepath.Join(root, "handoffs", name+".md") }
	bed.Write(at("good"), fixture(t, "notes"))
	bed.Write(at("binary"), "\x00\x01")
	bed.Write(at("larger"), strings.Repeat("a", 2*handoff.MaxSize))
	must(t, syscall.Mkfifo(at("pipe"), 0o600))
	must(t, os.Mkdir(at("folder"), 0o700))
	must(t, os.Symlink(at("loop"), at("loop")))
	for _, cause := range []string{"binary", "larger", "pipe", "folder", "loop", "no such"} {
		h := handoff.Read(at(cause))
		if len(h.Refusals) != 1 || !strings.Contains(h.Refusals[0].Cause, cause) || h.Digest != "" {
			t.Errorf("%s: %v", cause, h.Refusals)
		}
	}
	found, _ := new(handoff.Finder).Scan(t.Context(), root, nil)
	if found = handoff.Distinct(found); len(found) != 6 || byName(root, found)["handoffs/good.md"].NextAction == "" {
		t.Errorf("%+v", found)
	}
}

func TestPlanFileMustExist(t *testing.T) {
	bed := testbed.New(t)
	text := strings.Replace(fixture(t, "relay"), "plan_file: null", "plan_file: plans/a.md", 1)
	path := bed.Write(handoff.RelayDir+"/1.md", text)
	if w := handoff.Read(path).Warnings; len(w) != 1 || w[0].Line != 6 {
		t.Errorf("missing: %v", w)
	}
	bed.Write("plans/a.md", "a plan")
	if w := handoff.Read(path).Warnings; len(w) != 0 {
		t.Errorf("present: %v", w)
	}
}

func TestCommittedFilesAreAsOldAsTheirCommit(t *testing.T) {
	bed := testbed.New(t)
	then := time.Unix(1600000000, 0)
	bed.Write("HANDOFF.md", "old")
	bed.Write("handoffs/b.md", "also old")
	bed.Git(bed.Repo, "add", ".")
	t.Setenv("GIT_COMMITTER_DATE", then.Format(time.RFC3339))
	must(t, git.Dir(bed.Repo).Do(t.Context(), "-c", "user.name=t", "-c", "user.email=t@t", "commit", "-m", "notes"))
	must(t, os.Chtimes(filepath.Join(bed.Repo, "HANDOFF.md"), time.Time{}, time.Now().Add(time.Hour)))
	var finder handoff.Finder
	scan := func() map[string]handoff.Found {
		found, _ := finder.Scan(t.Context(), bed.Repo, nil)
		return byName(bed.Repo, found)
	}
	if named := scan(); !named["HANDOFF.md"].Written.Equal(then) || !named["handoffs/b.md"].Written.Equal(then) {
		t.Fatalf("%+v", named)
	}
	bed.Write("HANDOFF.md", "## Next\nEdited")
	scan()
	t.Setenv("PATH", "") // from here on, starting git would lose the dates
	named := scan()
	if f := named["HANDOFF.md"]; f.NextAction != "Edited" || !f.Written.Equal(f.Modified) ||
		!named["handoffs/b.md"].Written.Equal(then) {
		t.Errorf("%+v", named)
	}
}

func TestRecordsTakeTheirTitleFromTheIndex(t *testing.T) {
	bed := testbed.New(t)
	var last string
	for _, n := range []string{"0009", "0010"} {
		last = bed.Write(handoff.MemoryDir+"/handoffs/feat/x/"+n+".md",
			"---\nsequence: "+n+"\nagent: feat/x\n---\n## Done\n- Step "+n)
	}
	bed.Write(handoff.IndexFile, "# Handoff Index\n\n- [0010] feat/x (2026-01-01T00:00:00Z) — Carts (at last) — done\n")
	found, _ := new(handoff.Finder).Scan(t.Context(), bed.Repo, nil)
	if len(found) != 2 || !found[0].Earlier || found[0].Title != "Step 0009" || found[1].Earlier ||
		found[1].Title != "Carts (at last) — done" || handoff.Read(last).Title != found[1].Title {
		t.Errorf("%+v", found)
	}
}

func TestEqualContentIsListedOnce(t *testing.T) {
	bed, root := testbed.New(t), t.TempDir()
	original := bed.Write(filepath.Join(root, "handoffs/z.md"), "same\n")
	bed.Write(filepath.Join(root, "handoffs/latest.md"), "\ufeffsame\r\n")
	must(t, os.Symlink("handoffs/z.md", filepath.Join(root, "HANDOFF.md")))
	older := bed.Write(filepath.Join(root, "handoffs/zz.md"), "other")
	must(t, os.Chtimes(older, time.Time{}, time.Unix(1, 0)))
	found, _ := new(handoff.Finder).Scan(t.Context(), root, nil)
	distinct := handoff.Distinct(found)
	if len(found) != 4 || len(distinct) != 2 || distinct[0].Path != original || distinct[1].Path != older {
		t.Errorf("%+v", distinct)
	}
}

// BenchmarkScan lists 1,000 committed handoffs of 4 KB in a repository whose index holds 100,000 files.
func BenchmarkScan(b *testing.B) {
	bed := testbed.New(b)
	const finding = "- The `Cart.Total` method in `shop/cart.go:120` rounds **twice**, so keys over 100 drift.\n"
	filler := "\n## Findings\n\n" + strings.Repeat(finding, 7)
	for n := range 1000 {
		bed.Write(fmt.Sprintf("docs/handoffs/%04d.md", n), fixture(b, "notes")+strings.Repeat(filler, 6)+fmt.Sprint(n))
	}
	bed.Git(bed.Repo, "add", ".")
	blob := bed.Git(bed.Repo, "hash-object", "-w", os.DevNull)
	var index strings.Builder
	for n := range 100_000 {
		fmt.Fprintf(&index, "100644 %s\tsrc/%d/%d.go\n", blob, n/100, n)
	}
	_, err := git.Dir(bed.Repo).Run(b.Context(), git.Call{Args: []string{"update-index", "--index-info"},
		Stdin: strings.NewReader(index.String())})
	must(b, err)
	bed.Git(bed.Repo, "-c", "gc.auto=0", "commit", "-qm", "many")
	for _, name := range []string{"cold", "unchanged"} {
		b.Run(name, func(b *testing.B) {
			finder := new(handoff.Finder)
			finder.Scan(b.Context(), bed.Repo, nil)
			for b.Loop() {
				if name == "cold" {
					finder = new(handoff.Finder)
				}
				if found, _ := finder.Scan(b.Context(), bed.Repo, nil); len(handoff.Distinct(found)) != 1000 {
					b.Fatalf("found %d", len(found))
				}
			}
		})
	}
}
