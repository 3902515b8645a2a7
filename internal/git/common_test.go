package git

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func longestCommon(a, b []line) int {
	longest := make([][]int, len(a)+1)
	for i := range longest {
		longest[i] = make([]int, len(b)+1)
	}
	for i := range a {
		for j := range b {
			longest[i+1][j+1] = max(longest[i][j+1], longest[i+1][j])
			if a[i].key == b[j].key {
				longest[i+1][j+1] = longest[i][j] + 1
			}
		}
	}
	return longest[len(a)][len(b)]
}

func TestCommonLinesAreALongestSubsequence(t *testing.T) {
	file := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "d\n"}), 0, 20),
		func(texts []string) []line { return splitLines(strings.Join(texts, "")) })
	rapid.Check(t, func(draw *rapid.T) {
		before, after := file.Draw(draw, "before"), file.Draw(draw, "after")
		matches := commonLines(before, after)
		last := match{none, none}
		for _, m := range matches {
			if m.old <= last.old || m.new <= last.new || before[m.old] != after[m.new] {
				draw.Fatalf("%v is no common subsequence", matches)
			}
			last = m
		}
		if want := longestCommon(before, after); len(matches) != want {
			draw.Fatalf("got %d lines, want %d", len(matches), want)
		}
	})
}
