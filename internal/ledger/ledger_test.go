package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// The fixture is what the first release wrote. Never edit it: a later format has to go on reading it.
func TestAVersion1RecordOpensWhole(t *testing.T) {
	const key = "0a1b2c3d"
	l := Ledger("testdata/v1")
	record, err := l.Get(key)
	must(t, err)
	stored, err := os.ReadFile(l.path(key, ".json"))
	must(t, err)
	opened, err := json.Marshal(record)
	must(t, err)
	var want, got map[string]any
	must(t, errors.Join(json.Unmarshal(stored, &want), json.Unmarshal(opened, &got)))
	if !reflect.DeepEqual(got, want) {
		t.Errorf("it opens as %s", opened)
	}
	if text, err := l.Text(key); text != "# Refresh tokens\n" {
		t.Errorf("its text is %q, %v", text, err)
	}
}

func TestARedGateIsOptionalInVersion1(t *testing.T) {
	l := Ledger("testdata/v1")
	without, err := l.Get("0a1b2c3d")
	must(t, err)
	with, err := l.Get("1b2c3d4e")
	must(t, err)
	want := &RedGate{Tip: "4f2c1ab09d7e6c5b4a39281706f5e4d3c2b1a098", Command: "make test", Output: "--- FAIL: TestEvict"}
	if without.RedGate != nil || !reflect.DeepEqual(with.RedGate, want) {
		t.Errorf("they open with %+v and %+v", without.RedGate, with.RedGate)
	}
}

func TestAVersion1PullRequestOpensWhole(t *testing.T) {
	const passed = "4f2c1ab09d7e6c5b4a39281706f5e4d3c2b1a098"
	record, err := Ledger("testdata/v1").Get("3d4e5f60")
	must(t, err)
	want := &PullRequest{
		Number: 212, Allow: []string{"go.mod"}, Gates: []string{"make test"}, OwnGates: true, Passed: passed,
		Auto: true, HandedBack: []string{"9d7e6c5b4a39281706f5e4d3c2b1a0984f2c1ab0"}, Queued: passed,
		HandedBackAt: time.Date(2027, 1, 4, 11, 0, 0, 0, time.UTC),
	}
	if !reflect.DeepEqual(record.PullRequest, want) {
		t.Errorf("it opens as %+v", record.PullRequest)
	}
}

func TestFilesArePrivateAndNoTemporaryOneStays(t *testing.T) {
	l := Ledger(filepath.Join(t.TempDir(), "state"))
	must(t, errors.Join(l.Add(Record{Key: "a"}, "text"), l.Dismiss("digest", true)))
	files := 0
	must(t, filepath.Walk(string(l), func(path string, info fs.FileInfo, err error) error {
		must(t, err)
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %s", path, info.Mode())
		}
		if !info.IsDir() {
			files++
		}
		return nil
	}))
	if files != 3 {
		t.Errorf("%d files, want the record, its text and the dismissal", files)
	}
}

func TestWritersAtOnceLoseNoChangeAndReadersSeeNoHalf(t *testing.T) {
	const writers = 12
	l := Ledger(t.TempDir())
	must(t, l.Add(Record{Key: "a"}, ""))
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			err := l.Update(t.Context(), "a", func(r *Record) { r.Hop++ })
			seen := (&Reader{Ledger: l}).Read()
			if err != nil || seen.Err != nil || len(seen.Records) != 1 {
				t.Errorf("got %v, and read %+v", err, seen)
			}
		})
	}
	group.Wait()
	if r, err := l.Get("a"); r.Hop != writers {
		t.Errorf("%d changes of %d are kept: %v", r.Hop, writers, err)
	}
}

func TestARecordThatCannotBeReadIsReportedAndLeftAlone(t *testing.T) {
	for text, want := range map[string]string{
		`{"version": 1, "key": "b", "na`:    "not a valid ledger record",
		``:                                  "not a valid ledger record",
		`{"version": 1, "key": "../other"}`: "not a valid ledger record",
		`{"version": 2, "key": "b", "hop": "two"}`: "newer handoff-tui",
	} {
		l := Ledger(t.TempDir())
		path := l.path("b", ".json")
		must(t, errors.Join(l.Add(Record{Key: "a"}, ""), os.WriteFile(path, []byte(text), 0o600)))
		reader := Reader{Ledger: l}
		seen := reader.Read()
		if len(seen.Records) != 1 || seen.Err == nil || !strings.Contains(seen.Err.Error(), want) || reader.Read() != seen {
			t.Errorf("%s: read %+v", text, seen)
		}
		err := l.Update(t.Context(), "b", func(r *Record) { r.Cleaned = true })
		if after, _ := os.ReadFile(path); err == nil || string(after) != text {
			t.Errorf("%s: an update gives %v and leaves %s", text, err, after)
		}
	}
}

func TestAReaderFollowsChangesAndKeepsWhatHasNotChanged(t *testing.T) {
	l := Ledger(t.TempDir())
	reader := Reader{Ledger: l}
	must(t, l.Add(Record{Key: "a", At: time.Unix(2, 0)}, ""))
	must(t, l.Add(Record{Key: "b", At: time.Unix(1, 0)}, ""))
	first := reader.Read()
	if len(first.Records) != 2 || first.Records[0].Key != "b" || reader.Read() != first {
		t.Fatalf("read %+v", first)
	}
	must(t, errors.Join(l.Update(t.Context(), "a", func(r *Record) { r.Started = true }), l.Dismiss("digest", true)))
	if second := reader.Read(); second.Records[0] != first.Records[0] || !second.Records[1].Started ||
		first.Records[1].Started ||
		!second.Dismissed["digest"] {
		t.Errorf("after an update: %+v", second)
	}
	must(t, errors.Join(l.Remove("a"), l.Dismiss("digest", false), l.Dismiss("never", false)))
	if third := reader.Read(); len(third.Records) != 1 || len(third.Dismissed) != 0 {
		t.Errorf("after a removal: %+v", third)
	}
}

func TestAStateFolderThatBecomesUnusableNamesItsRepair(t *testing.T) {
	l := Ledger(filepath.Join(t.TempDir(), "state"))
	reader := Reader{Ledger: l}
	must(t, errors.Join(reader.Read().Err, os.WriteFile(string(l), nil, 0o600)))
	_, locking := l.TryLock("land")
	for _, err := range []error{reader.Read().Err, l.Add(Record{Key: "a"}, ""), locking} {
		if err == nil || !strings.Contains(err.Error(), "XDG_STATE_HOME") {
			t.Errorf("got %v", err)
		}
	}
}

func TestALockHasOneHolder(t *testing.T) {
	l := Ledger(t.TempDir())
	unlock, err := l.TryLock("land /srv/shop")
	must(t, err)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := l.TryLock("land /srv/shop"); !errors.Is(err, ErrLocked) {
		t.Errorf("a second holder gets %v", err)
	}
	if _, err := l.Lock(ended, "land /srv/shop"); !errors.Is(err, context.Canceled) {
		t.Errorf("a wait that is cancelled gets %v", err)
	}
	unlock()
	unlock, err = l.Lock(t.Context(), "land /srv/shop")
	must(t, err)
	unlock()
}
