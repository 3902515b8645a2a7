package tui

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"pgregory.net/rapid"

	"handoff-tui/monitor"
)

func TestKeysWhileRowsVanishAndTheWindowChanges(t *testing.T) {
	seeded(t)
	keys := strings.Fields("d d z z tab c enter enter esc j k g G pgup space 1 2 3 v / n N m M ? " +
		"e E A t w > < F ] [ } C D S Y o")
	diffs := []string{smallPatch, patchOf("limit.go", limitBefore, limitAfter), "\n"}
	logged := loggedRow(t, "c", asked("Go"), ran("make", "Exit code 1\nerror: no disk"), said("Done"))
	withoutBranch := reviewedRow("a")
	withoutBranch.Branch = nil
	fleets := [][]*monitor.Row{nil, {reviewedRow("a"), logged}, {logged}, {withoutBranch}, {reviewedRow("b")}}
	rapid.Check(t, func(rt *rapid.T) {
		s := open(t, snapshot(fleets[1]...), 80, 24)
		s.fake.patches = map[string]string{"4f2c1ab0": smallPatch}
		for range 40 {
			switch rapid.IntRange(0, 11).Draw(rt, "event") {
			case 5:
				s.finish()
				s.fake.patch = rapid.SampledFrom(diffs).Draw(rt, "diff")
				s.take(snapshot(rapid.SampledFrom(fleets).Draw(rt, "rows")...))
			case 6:
				sizes := rapid.SampledFrom([]int{1, 8, 12, 40, 60, 200})
				s.take(tea.WindowSizeMsg{Width: sizes.Draw(rt, "width"), Height: sizes.Draw(rt, "height")})
			case 7:
				s.pressNow(rapid.SampledFrom(keys).Draw(rt, "quick key"))
			default:
				s.press(rapid.SampledFrom(keys).Draw(rt, "key"))
			}
			if rows := s.draw(); len(rows) > s.height {
				rt.Fatalf("%d rows in a window of %d", len(rows), s.height)
			}
		}
	})
}

func TestTwoEscapesThatArriveTogetherBothCount(t *testing.T) {
	s := open(t, fleet(t), 120, 30)
	s.press("/ r a t e enter z")
	s.take(tea.KeyPressMsg{Code: tea.KeyEscape, Mod: tea.ModAlt})
	s.wants("VERDICT", "auth-refresh")
}
