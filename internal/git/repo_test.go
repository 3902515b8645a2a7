package git_test

import (
	"fmt"
	"testing"

	"handoff-tui/internal/git"
	"handoff-tui/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m, nil) }

// repo is a checkout on main, with a remote.
type repo struct {
	*testbed.Bed
	t        *testing.T
	checkout git.Checkout
	dir      git.Dir
}

func newRepo(t *testing.T) repo {
	bed := testbed.New(t)
	checkout, _ := git.Locate(bed.Repo)
	return repo{bed, t, checkout, git.Dir(bed.Repo)}
}

func (r repo) git(args ...string) string { r.t.Helper(); return r.Git(r.Repo, args...) }

func (r repo) commit(file, text string) string { r.t.Helper(); return r.Commit(r.Repo, file, text) }

func (r repo) refs(want git.Target) git.Refs {
	r.t.Helper()
	refs, err := git.ReadRefs(r.t.Context(), r.checkout, want)
	r.must(err)
	return refs
}

func (r repo) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

// same compares two values as they print.
func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if fmt.Sprintf("%+v", got) != fmt.Sprintf("%+v", want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}
