package git_test

import "testing"

func TestADriverThatDropsAPartOfAFileIsNoticed(t *testing.T) {
	const (
		found = "t = 1|b|c|d|e|f|g|h|r = 1"
		ours  = "git merge-file --ours %A %O %B"
	)
	cases := map[string]struct {
		driver, work, base string
		dropped            bool
	}{
		"an edit":        {ours, "t = 2|b|c|d|e|f|g|h|r = 2", "t = 3|b|c|d|e|f|g|h|r = 1", true},
		"an insertion":   {ours, "t = 1|mine|b|c|d|e|f|g|h|r = 2", "t = 1|theirs|b|c|d|e|f|g|h|r = 1", true},
		"a removal":      {ours, "b|c|d|e|f|g|h|r = 2", "t = 3|b|c|d|e|f|g|h|r = 1", true},
		"an indentation": {ours, "  t = 1|b|c|d|e|f|g|h|r = 2", "t = 3|b|c|d|e|f|g|h|r = 1", true},
		"where nothing conflicts": {
			"git merge-file %A %O %B; grep -v mine %A >%A.new; mv %A.new %A",
			"t = 1|b|c|d|mine|e|f|g|h|r = 2", "t = 3|b|c|d|e|f|g|h|r = 1", true,
		},
		"none, with a plain merge": {ours, "t = 1|b|c|d|e|f|g|h|r = 2", "t = 3|b|c|d|e|f|g|h|r = 1", false},
		"none, with both kept": {
			"git merge-file --union %A %O %B", "t = 2|b|c|d|f|g|h|r = 2", "t = 3|b|c|d|e|f|g|h|r = 1", false,
		},
		"none, with both sorted": {
			"git merge-file --union %A %O %B; sort -o %A %A", found + "|a mine", found + "|theirs", false,
		},
		"none, with both in one line": {
			"git merge-file --ours %A %O %B; sed 's/t = 3/t = 3 + 2/' %A >%A.new; mv %A.new %A",
			"t = 2|b|c|d|e|f|g|h|r = 2", "t = 3|b|c|d|e|f|g|h|r = 1", false,
		},
	}
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := newRepo(t)
			r.git("config", "merge.own.driver", c.driver)
			r.commit(".gitattributes", "file merge=own\n")
			r.commit("file", lines(found))
			r.launched()
			tip := r.commit("file", lines(c.work))
			r.git("switch", "-q", "main")
			base := r.commit("file", lines(c.base))
			r.git("rebase", "-q", "main", "work")
			discarded, err := r.checkout.Discarded(t.Context(), tip, base, r.git("rev-parse", "HEAD"))
			r.must(err)
			var want []string
			if c.dropped {
				want = []string{"file"}
			}
			same(t, "discarded", discarded, want)
		})
	}
}
