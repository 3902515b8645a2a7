package ledger

import (
	"os"
	"strings"
	"testing"
)

func TestVersion1ChoicesOpenWholeForTheirRepositoryAlone(t *testing.T) {
	l := Ledger("testdata/v1")
	want := Choices{Version: 1, Repo: "/srv/shop", Model: "opus", PermissionMode: "acceptEdits", Gate: "make test"}
	if got, err := l.Choices("/srv/shop"); got != want {
		t.Errorf("they open as %+v, %v", got, err)
	}
	if got, err := l.Choices("/srv/guarded"); got.ProtectedBase != "origin/main" {
		t.Errorf("those of a protected base open as %+v, %v", got, err)
	}
	if got, err := l.Choices("/srv/other/shop"); got != (Choices{}) || err != nil {
		t.Errorf("another repository has %+v, %v", got, err)
	}
}

func TestAChoiceKeepsTheOthersAndThoseOfALaterRelease(t *testing.T) {
	l := Ledger(t.TempDir())
	path := l.choicesPath("/r")
	must(t, l.write(path, []byte(`{"version": 1, "repo": "/r", "gate": "make", "effort": "high"}`)))
	must(t, l.UpdateChoices(t.Context(), "/r", func(c *Choices) { c.Model = "opus" }))
	got, err := l.Choices("/r")
	must(t, err)
	stored, err := os.ReadFile(path)
	must(t, err)
	if got.Gate != "make" || got.Model != "opus" || !strings.Contains(string(stored), `"effort": "high"`) {
		t.Errorf("it holds %s", stored)
	}
}

func TestVersion1ChoicesSayWhoseModelAndModeTheyAre(t *testing.T) {
	want := Choices{Version: 1, Repo: "/srv/both", Agent: "codex", PermissionMode: "read-only"}
	if got, err := Ledger("testdata/v1").Choices("/srv/both"); got != want {
		t.Errorf("they open as %+v, %v", got, err)
	}
}
