package handoff_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"handoff-tui/internal/handoff"
	"handoff-tui/internal/testbed"
)

var (
	handoffPaths = []string{
		"HANDOFF.md", "docs/HANDOFF.md", "doc/handover.md", "notes/Session_Handoff_2026-07-09.md", "HAND-OFF.txt",
		"NEXT_SESSION.md", "docs/next-session-prompt.md", ".ai/HANDOFF.md", ".planning/HANDOFF.json", "HANDOFFS.md",
		"ÜBERGABE.md", "docs/U\u0308bergabe-2.md", "UEBERGABE.md", "PASSATION.md", "TRASPASO.md", "PROXIMA_SESSAO.md",
		"ПЕРЕДАЧА.md", "项目交接文档.md", "docs/引き継ぎ.md", "인수인계.md", "BAN_GIAO.md", "docs/引き継ぎ/a.md",
		"docs/handoff/latest.md", "docs/handovers/2026/a.md", "docs/session-handoffs/a.md", "übergaben/a.md",
		".handoff/latest.md", ".codex/handoff/a.md", ".agents/handoffs/x/a.yaml", ".claude/handoff/latest.md",
		".claude/handoff/handoffs/main/0001.md", ".claude/.runtime/handoff/1.md", ".ai/task-handoffs/A.md",
		".ai/state/handoff/c.md", "docs/dev/HANDOFF.md",
	}
	otherPaths = []string{
		"README.md", "docs/handoffs.md", "docs/guide.md", "internal/handoff/parse.go", "handoff/package.json",
		"handoff-config.json", ".handoff-tui.toml", ".codex/handoff/README.md", ".claude/skills/handoff/SKILL.md",
		".claude/handoff/HANDOFFS.md", ".claude/handoff/journal/main/0001.md", ".claude/handoff/active/main.json",
		".claude/handoff/handoffs/main/draft.md", ".claude/.runtime/handoff-tui/a.md", ".ai/task-handoffs/done/B.md",
	}
)

func listedNames(t *testing.T, finder *handoff.Finder, root string) []string {
	t.Helper()
	found, _ := finder.Scan(t.Context(), root, nil)
	return slices.Sorted(maps.Keys(byName(root, found)))
}

func TestHandoffsAreFoundWherePeopleKeepThem(t *testing.T) {
	bed, root := testbed.New(t), t.TempDir()
	for _, name := range slices.Concat(handoffPaths, otherPaths, []string{".worktrees/handoff/CLAUDE.md"}) {
		bed.Write(filepath.Join(root, name), "About "+name)
	}
	got, want := listedNames(t, new(handoff.Finder), root), slices.Sorted(slices.Values(handoffPaths))
	if !slices.Equal(got, want) {
		t.Errorf("listed %q\nwant %q", got, want)
	}
}

func TestIsCandidateAgreesWithTheFinder(t *testing.T) {
	for _, base := range []string{"", "./", "/srv/shop/", "/srv/shop/.claude/worktrees/carts/"} {
		for _, name := range slices.Concat(handoffPaths, otherPaths) {
			if got := handoff.IsCandidate(base + name); got != slices.Contains(handoffPaths, name) {
				t.Errorf("IsCandidate(%q) is %v", base+name, got)
			}
		}
	}
}

func TestTheStartingFolderAndThoseAboveItAreSearched(t *testing.T) {
	bed := testbed.New(t)
	want := []string{"HANDOFF.md", "pkg/NEXT_SESSION.md", "pkg/web/HANDOFF.md", "pkg/web/docs/handoff/a.md"}
	for _, name := range append([]string{"pkg/api/HANDOFF.md", "pkg/web/src/HANDOFF.md"}, want...) {
		bed.Write(name, "About "+name)
	}
	link := filepath.Join(t.TempDir(), "web")
	must(t, os.Symlink(filepath.Join(bed.Repo, "pkg/web"), link))
	var finder handoff.Finder
	finder.StartIn(link)
	if got := listedNames(t, &finder, bed.Repo); !slices.Equal(got, want) {
		t.Errorf("from pkg/web: %q", got)
	}
	finder.StartIn(bed.Repo)
	if got := listedNames(t, &finder, bed.Repo); !slices.Equal(got, want[:1]) {
		t.Errorf("from the root: %q", got)
	}
}

func TestAFrontPageIsTheHandoffOnlyWhereItIsAlone(t *testing.T) {
	bed, root := testbed.New(t), t.TempDir()
	want := []string{".agent/handoff/index.md", "docs/handoff/README.md", "docs/handoff/a/1.md", "notes/handoffs/a.md"}
	others := []string{"notes/handoffs/README.md", "handoff/README.md", ".claude/skills/handoff/README.md"}
	for _, name := range slices.Concat(want, others) {
		bed.Write(filepath.Join(root, name), "About "+name)
	}
	if got := listedNames(t, new(handoff.Finder), root); !slices.Equal(got, want) {
		t.Errorf("listed %q", got)
	}
}

func TestHandoffsAreFoundBehindALinkedClaudeFolder(t *testing.T) {
	bed, root, dotfiles := testbed.New(t), t.TempDir(), t.TempDir()
	for _, name := range []string{".runtime/handoff/1.md", "handoffs/a.md", "worktrees/w/HANDOFF.md"} {
		bed.Write(filepath.Join(dotfiles, name), "About "+name)
	}
	outside := bed.Write(filepath.Join(t.TempDir(), "outside.md"), "private")
	must(t, os.Symlink(outside, filepath.Join(dotfiles, "handoffs/out.md")))
	must(t, os.Symlink(dotfiles, filepath.Join(root, ".claude")))
	want := []string{".claude/.runtime/handoff/1.md", ".claude/handoffs/a.md"}
	if got := listedNames(t, new(handoff.Finder), root); !slices.Equal(got, want) {
		t.Errorf("listed %q", got)
	}
}
