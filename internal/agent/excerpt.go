package agent

import (
	"slices"
	"strings"
	"unicode"

	"handoff-tui/ansi"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
)

// Excerpt is the few lines of an output that tell why it failed.
type Excerpt struct {
	Lines   []string
	Omitted int // how many more the output has, not counting empty ones
}

const (
	wholeExcerpt  = 5 // an output of no more lines is its own excerpt
	mostHeadlines = 2
	mostCauses    = 4
	lastLines     = 3 // they stand in for a cause that was not found
	nearby        = 3 // a source position within so many lines of a headline belongs to it
)

// lineRole is what a line says about a failure.
type lineRole uint8

const (
	noRole    lineRole = iota
	unrelated          // it is about something that did not fail
	headline           // it names what failed
	cause              // it says why
	position           // it starts with a file and a line number, as both a failed check and mere logging do
)

// ExcerptOf picks the telling lines of the output of something that failed.
func ExcerptOf(output string) Excerpt {
	lines := strings.Split(secret.Mask(ansi.Sanitize(output)), "\n")
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.TrimSpace(line) == "" })
	var excerpt Excerpt
	for _, i := range tellingLines(lines) {
		const longest = 300
		excerpt.Lines = append(excerpt.Lines, strings.Clone(text.Clip(strings.TrimRight(lines[i], " "), longest)))
	}
	excerpt.Omitted = len(lines) - len(excerpt.Lines)
	return excerpt
}

// ReportsFailure reports whether an output has a line with which a test runner or a compiler announces a failure.
func ReportsFailure(output string) bool {
	announcements := []string{
		"--- FAIL", "FAIL\t", "FAIL ", "FAIL:", "FAILED ", "not ok ", "Traceback (most recent", "panic: ", "error[E",
		"test result: FAILED", "BUILD FAILED",
	}
	for line := range strings.Lines(output) {
		if hasPrefix(line, announcements...) {
			return true
		}
	}
	return false
}

// tellingLines gives the numbers of the lines to show, in order.
func tellingLines(lines []string) []int {
	if len(lines) <= wholeExcerpt {
		return lastOf(lines, wholeExcerpt)
	}
	roles := make([]lineRole, len(lines))
	for i, line := range lines {
		roles[i] = roleOf(strings.TrimSpace(line))
	}
	var headlines, causes []int
	take := func(taken []int, most, i int) []int {
		same := func(j int) bool { return strings.TrimSpace(lines[j]) == strings.TrimSpace(lines[i]) }
		if len(taken) == most || slices.ContainsFunc(taken, same) {
			return taken
		}
		return append(taken, i)
	}
	for i, role := range roles {
		continues := slices.Contains(causes, i-1) && strings.HasSuffix(lines[i-1], ":")
		switch {
		case role == headline:
			headlines = take(headlines, mostHeadlines, i)
		case role == cause, role == position && nearHeadline(roles, i), continues:
			causes = take(causes, mostCauses, i)
		}
	}
	if len(causes) == 0 {
		causes = lastOf(lines, lastLines)
	}
	return slices.Compact(slices.Sorted(slices.Values(append(headlines, causes...))))
}

func nearHeadline(roles []lineRole, i int) bool {
	for _, step := range []int{-1, 1} {
		for distance := 1; distance <= nearby; distance++ {
			j := i + step*distance
			if j < 0 || j == len(roles) || roles[j] == unrelated {
				break
			}
			if roles[j] == headline {
				return true
			}
		}
	}
	return false
}

func lastOf(lines []string, n int) []int {
	var numbers []int
	for i := max(len(lines)-n, 0); i < len(lines); i++ {
		numbers = append(numbers, i)
	}
	return numbers
}

func roleOf(line string) lineRole {
	lower := strings.ToLower(line)
	switch {
	case line == "FAIL", hasPrefix(line, "ok ", "PASS", "--- PASS", "=== ", "====", "✓", "✔", "√", "at ", "File \""),
		containsAny(lower, "warning", " passed [", "... ok"):
		return unrelated
	case hasPrefix(line, "FAIL", "--- FAIL", "not ok ", "✕", "✗", "✖", "×", "● "), containsAny(line, " FAILED"):
		return headline
	case hasPrefix(line, "E  ", "left: ", "right: "), hasPrefix(lower, "error", "expected", "received", "actual"),
		containsAny(lower, "error:", "error ts", "[error]", "err!", "exception:", "panic:", "panicked", "fatal",
			"assertion", "undefined:", "undefined reference", "not found", "no such file", "permission denied",
			"conflict (", "[rejected]", "timed out", "segmentation fault"):
		return cause
	case startsWithPosition(line):
		return position
	}
	return noRole
}

// startsWithPosition reports whether a line starts as "limit_test.go:41:" does.
func startsWithPosition(line string) bool {
	file, rest, _ := strings.Cut(line, ":")
	afterNumber := strings.TrimLeftFunc(rest, unicode.IsDigit)
	isFile := strings.Contains(file, ".") && !strings.Contains(file, " ")
	return isFile && afterNumber != rest && strings.HasPrefix(afterNumber, ":")
}

func hasPrefix(line string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(line, prefix) })
}

func containsAny(line string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(line, part) })
}
