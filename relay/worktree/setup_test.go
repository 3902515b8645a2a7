package worktree

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
)

func (r repo) setup() Setup {
	r.Helper()
	here, _ := git.Locate(r.top)
	refs, err := git.ReadRefs(r.Context(), here, git.Target{})
	if err != nil {
		r.Fatal(err)
	}
	cfg := config.Config{StateDir: filepath.Join(r.top, "..", "state"), Env: os.Environ()}
	s, err := ReadSetup(r.Context(), cfg, here, refs)
	if err != nil {
		r.Fatal(err)
	}
	return s
}

func (r repo) approvedSetup() Setup {
	r.Helper()
	s := r.setup()
	if err := s.Approve(); err != nil {
		r.Fatal(err)
	}
	return s
}

func TestSetupIsTheBasesAndRunsOnlyAsApproved(t *testing.T) {
	r := newRepo(t, `echo 'setup = ["touch ~/ran"]' >.handoff-tui.toml; save`)
	dir, _ := r.add("w", "HEAD")
	if _, err := r.setup().Run(t.Context(), dir, nil); !errors.Is(err, ErrUnapproved) {
		t.Errorf("got %v", err)
	}
	r.expect(r.top, "ls ~", "proj")
	r.approvedSetup()
	for _, step := range []struct {
		script string
		asks   bool
	}{
		{`git switch -qc other; echo 'setup = ["false"]' >.handoff-tui.toml; save`, false},
		{"git branch -f main", true},
		{"git branch -f main HEAD^", false},
		{"cd ~; mv proj old; git clone -qb main old proj", true},
	} {
		r.sh(step.script)
		if r.setup().NeedsApproval() != step.asks {
			t.Errorf("after %s, asking is not %v", step.script, step.asks)
		}
	}
}

func TestWhatSetupLeavesIsNotAdded(t *testing.T) {
	r := newRepo(t, `echo 'setup = ["mkdir gen deps; touch gen/x; echo b >a.txt", "cd deps; seq 200 | xargs touch"]' \
		>.handoff-tui.toml; save; touch half.txt`)
	dir, _ := r.add("w", "HEAD", "half.txt")
	left, err := r.approvedSetup().Run(t.Context(), dir, nil)
	changed := slices.Collect(maps.Keys(left.Changed))
	if err != nil || strings.Join(left.Ignored, " ") != "deps/ gen/x" || strings.Join(changed, " ") != "a.txt" {
		t.Errorf("got %v, %v", left, err)
	}
	r.expect(dir, "touch gen/own; "+addAll, "M a.txt A gen/own A half.txt")
}

func TestAFailingSetupStopsAndShowsItsOutputMasked(t *testing.T) {
	r := newRepo(t, `echo 'setup = ["printf ghp_; printf %030d 7; exit 4", "touch second"]' >.handoff-tui.toml; save`)
	dir, _ := r.add("w", "HEAD")
	var shown strings.Builder
	_, err := r.approvedSetup().Run(t.Context(), dir, &shown)
	r.expectError(err, "`printf ghp_;", "\n  [masked]\n", "exit status 4")
	if !strings.HasPrefix(shown.String(), "setup 1/2: printf") || !strings.HasSuffix(shown.String(), "\n[masked]\n") {
		t.Errorf("it showed %q", shown.String())
	}
	r.expect(dir, "ls", "a.txt")
}
