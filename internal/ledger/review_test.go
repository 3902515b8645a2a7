package ledger

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"handoff-tui/internal/patch"
)

// The fixtures are what the first release wrote about this diff. Never edit them.
func TestAVersion1ReviewOpensWhole(t *testing.T) {
	const session = "7c5dcf5d"
	files, err := patch.Parse("diff --git a/limit.go b/limit.go\n--- a/limit.go\n+++ b/limit.go\n" +
		"@@ -1,3 +1,3 @@\n package api\n-const burst = 11\n+const burst = 10\n \n")
	must(t, err)
	d := patch.Assemble("", files)
	d.Number()
	fixture, copied := Ledger("testdata/v1"), Ledger(t.TempDir())
	comments, err := fixture.Comments(session)
	must(t, err)
	seen, err := fixture.Reviewed(session)
	must(t, err)
	if place := d.Find(comments[0].Anchor); !place.Exact || place.Line.New != 2 {
		t.Errorf("the comment is at %+v", place)
	}
	if news := seen.News(d); news.Lines != 1 || !news.Has(files[0].Lines()[1]) {
		t.Errorf("%d lines are new", news.Lines)
	}

	must(t, errors.Join(copied.PutComment(comments[0]), copied.PutReviewed(session, seen)))
	for _, path := range []string{copied.commentPath(comments[0]), copied.reviewedPath(session)} {
		got, _ := os.ReadFile(path)
		want, err := os.ReadFile(strings.Replace(path, string(copied), string(fixture), 1))
		must(t, err)
		info, err := os.Stat(path)
		must(t, err)
		if string(got) != string(want) || info.Mode().Perm() != 0o600 {
			t.Errorf("it is written again with mode %s as %s", info.Mode(), got)
		}
	}
}

func TestADamagedOrNewerCommentIsReportedAndHidesNoOther(t *testing.T) {
	l := Ledger(t.TempDir())
	path := func(key string) string { return l.commentPath(Comment{Session: "s", Key: key}) }
	must(t, l.PutComment(Comment{Session: "s", Key: "good"}))
	must(t, errors.Join(l.write(path("cut"), []byte("{")), l.write(path("newer"), []byte(`{"version":2}`))))
	comments, err := l.Comments("s")
	if len(comments) != 1 || err == nil {
		t.Fatalf("got %+v, %v", comments, err)
	}
	if !strings.Contains(err.Error(), path("cut")) || !strings.Contains(err.Error(), "newer handoff-tui") {
		t.Error(err)
	}
}

func TestALookLongAgoIsForgotten(t *testing.T) {
	l, seen := Ledger(t.TempDir()), patch.Seen{"a": {}}
	must(t, errors.Join(l.PutReviewed("old", seen), l.PutReviewed("recent", seen)))
	must(t, os.Chtimes(l.reviewedPath("old"), time.Time{}, time.Now().Add(-keepReviewedFor-time.Hour)))
	must(t, l.PutReviewed("new", seen))
	old, _ := l.Reviewed("old")
	recent, _ := l.Reviewed("recent")
	if old != nil || recent == nil {
		t.Errorf("it remembers %v and %v", old, recent)
	}
}
