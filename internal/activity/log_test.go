package activity

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/ledger"
)

func newLog(t testing.TB) Log {
	dir := t.TempDir()
	return Log{dir: dir, locks: ledger.Ledger(dir)}
}

func add(t *testing.T, l Log, entries ...Entry) {
	t.Helper()
	if err := l.Append(t.Context(), entries...); err != nil {
		t.Error(err)
	}
}

func read(t *testing.T, l Log) []Entry {
	t.Helper()
	entries, err := l.Read()
	if err != nil {
		t.Fatal(err)
	}
	return entries
}

func TestTheFirstFormatOpensWhole(t *testing.T) {
	want := []Entry{{
		Seq: 1, At: time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC), Kind: Launched, ID: "7c5dcf5d", Name: "rate-limits",
		Text: "launched from HANDOFF.md", Key: "launched 7c5dcf5d",
	}, {
		Seq: 2, At: time.Date(2027, 1, 4, 15, 0, 4, 0, time.UTC), Kind: Continued, ID: "7c5dcf5d", Name: "rate-limits",
		Text: "could not be told to go on", Reason: "the daemon is frozen", Unasked: true, Failed: true,
		Key: "limit 7c5dcf5d 1799074800",
	}}
	if got := read(t, Log{dir: "testdata"}); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestWritersAtOnceAddEachOccasionOnce(t *testing.T) {
	l := newLog(t)
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			for n := range 10 {
				add(t, l, Entry{Text: fmt.Sprint(n), Key: fmt.Sprint(n)})
			}
		})
	}
	writers.Wait()
	entries := read(t, l)
	if len(entries) != 10 {
		t.Fatalf("got %d entries", len(entries))
	}
	for i, e := range entries {
		if e.Seq != i+1 || e.Text != fmt.Sprint(i) {
			t.Errorf("entry %d is %+v", i, e)
		}
	}
}

func TestADamagedLineCostsOnlyItself(t *testing.T) {
	l := newLog(t)
	stored := "\ufeff" + `{"seq":1,"text":"one\u001b[2J","later":true}` + "\r\n\r\nnot JSON\n" + `{"seq":2,"text":"to`
	if err := os.WriteFile(l.Path(), []byte(stored), 0o600); err != nil {
		t.Fatal(err)
	}
	add(t, l, Entry{Text: "two"})
	if got := read(t, l); len(got) != 2 || got[0].Text != "one" || got[1].Text != "two" || got[1].Seq != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestTheLogIsBoundedAndKeepsTheNewest(t *testing.T) {
	l := newLog(t)
	const batches, each = 5, 300
	for range batches {
		add(t, l, slices.Repeat([]Entry{{Text: strings.Repeat("word ", 200)}}, each)...)
		if size := filestamp.Of(l.Path()).Size; size > MaxSize {
			t.Fatalf("it has %d bytes", size)
		}
	}
	entries := read(t, l)
	if last := entries[len(entries)-1].Seq; last != batches*each || entries[0].Seq != last-len(entries)+1 ||
		len(entries) < each {
		t.Errorf("it has %d entries, from %d to %d", len(entries), entries[0].Seq, last)
	}
}

func TestTokensAreNotStored(t *testing.T) {
	l := newLog(t)
	token := "ghp_" + strings.Repeat("a1B2", 9)
	add(t, l, Entry{Name: token, Text: strings.Repeat("x ", maxText/2-10) + token, Reason: "push with " + token})
	if data, _ := os.ReadFile(l.Path()); len(data) == 0 || strings.Contains(string(data), "a1B2") {
		t.Errorf("stored: %s", data)
	}
}

func TestReadOnlyWritesNothing(t *testing.T) {
	l := newLog(t)
	l.readOnly = true
	add(t, l, Entry{Text: "one"})
	if files, _ := os.ReadDir(l.dir); len(files) > 0 {
		t.Errorf("it wrote %v", files)
	}
}

func TestWhatWasSeenIsRemembered(t *testing.T) {
	if got := (Log{dir: "testdata"}).Count(); got != (Count{Last: 2, Seen: 1}) {
		t.Errorf("the first format gives %+v", got)
	}
	l := newLog(t)
	add(t, l, Entry{Text: "one"}, Entry{Text: "two"}, Entry{Text: "three"})
	for _, seq := range []int{2, 1} {
		if err := l.MarkSeen(seq); err != nil || l.Count() != (Count{Last: 3, Seen: 2}) {
			t.Errorf("after %d: %+v, %v", seq, l.Count(), err)
		}
	}
	if err := os.Remove(l.Path()); err != nil {
		t.Fatal(err)
	}
	add(t, l, Entry{Text: "anew"})
	if got := l.Count(); got != (Count{Last: 1}) {
		t.Errorf("a log that was deleted gives %+v", got)
	}
}

func BenchmarkAppendToAFullLog(b *testing.B) {
	l := newLog(b)
	e := Entry{Kind: Continued, ID: "3cebe9de", Name: "limits", Text: "told to go on", Reason: "its limit has lifted"}
	if err := l.Append(b.Context(), slices.Repeat([]Entry{e}, 2500)...); err != nil {
		b.Fatal(err)
	}
	for i := 0; b.Loop(); i++ {
		e.Key = fmt.Sprint("limit ", i)
		l.Note(b.Context(), e)
	}
}
