package ledger

import (
	"errors"
	"os"
	"strings"
	"testing"
)

func TestAHandoverOfFormatOneOpensWhole(t *testing.T) {
	const session, key = "7c5dcf5d", "2c3d4e5f"
	stored, copied := Ledger("testdata/v1"), Ledger(t.TempDir())
	h, err := stored.Handover(session)
	must(t, err)
	successor, err := stored.Get(key)
	must(t, errors.Join(err, copied.PutHandover(h), copied.Add(successor, "")))
	for name, extension := range map[string]string{session: handoverExtension, key: ".json"} {
		want, _ := os.ReadFile(stored.path(name, extension))
		if got, _ := os.ReadFile(copied.path(name, extension)); string(got) != string(want) {
			t.Errorf("written again, it is\n%s", got)
		}
	}
}

func TestAHandoverThatCountsItsFailuresOpensWhole(t *testing.T) {
	const session = "8d6e0f6a"
	stored, copied := Ledger("testdata/v1"), Ledger(t.TempDir())
	h, err := stored.Handover(session)
	must(t, errors.Join(err, copied.PutHandover(h)))
	want, _ := os.ReadFile(stored.path(session, handoverExtension))
	if got, _ := os.ReadFile(copied.path(session, handoverExtension)); h.Failures != 2 || string(got) != string(want) {
		t.Errorf("it has %d failures, and written again it is\n%s", h.Failures, got)
	}
}

func TestAReaderFollowsHandovers(t *testing.T) {
	l := Ledger(t.TempDir())
	reader := Reader{Ledger: l}
	must(t, l.PutHandover(Handover{Session: "a", Stage: Asked}))
	first := reader.Read()
	if !first.Handovers["a"].UnderWay() || reader.Read() != first {
		t.Errorf("got %+v, or another pointer for the same ledger", first)
	}
	must(t, os.WriteFile(l.path("b", handoverExtension), []byte("{"), 0o600))
	must(t, l.RemoveHandover("a"))
	if now := reader.Read(); len(now.Handovers) > 0 || !strings.Contains(now.Err.Error(), "b.handover is not a valid") {
		t.Errorf("got %+v", now)
	}
}
