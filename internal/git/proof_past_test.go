package git

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestAPartOfALineageIsWhatGitListsFromThere(t *testing.T) {
	dir := Dir(t.TempDir())
	git := func(args ...string) string {
		out, err := dir.Read(t.Context(), args...)
		if err != nil {
			t.Fatal(err)
		}
		return out
	}
	git("init")
	tree, ids := git("write-tree"), map[string]string{}
	// Each word is a commit and its parents. The commits x and y do not descend from a.
	for word := range strings.FieldsSeq("r ar xr ba ca db ecx fde yx gyc hfg ih") {
		args := []string{"commit-tree", tree, "-m", word}
		for _, parent := range word[1:] {
			args = append(args, "-p", ids[string(parent)])
		}
		ids[word[:1]] = git(args...)
	}
	checkout, _ := Locate(string(dir))
	repo := checkout.newScratchRepo(ids["i"])
	defer repo.remove()
	shared := newPast()
	for name := range strings.SplitSeq("caxbcdefghyi", "") {
		got, err := shared.since(t.Context(), repo, ids[name], ids["i"])
		if err != nil {
			t.Fatal(err)
		}
		want, err := newPast().since(t.Context(), repo, ids[name], ids["i"])
		if err != nil || len(got.commits) != len(want.commits) || !maps.EqualFunc(got.parents, want.parents, slices.Equal) {
			t.Errorf("from %s: %v\n got %v\nwant %v", name, err, got, want)
		}
	}
}
