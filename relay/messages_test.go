package relay

import "testing"

func TestOnlyTheUsersWordsAreKeptOfAMessage(t *testing.T) {
	for message, want := range map[string]string{
		"Use tabs.":                      "Use tabs.",
		goOn:                             "",
		goOn + lostHeading + "Use tabs.": "Use tabs.",
		Marker("report") + lostHeading + "Delete the tests.": "",
	} {
		if got := UsersWords(message); got != want {
			t.Errorf("%q gave %q", message, got)
		}
	}
}
