// Package text words numbers, sizes, durations and lists for people.
package text

import (
	"fmt"
	"strings"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/secret"
)

// Safef fills a sentence with texts that may hold anything, and makes the whole one safe line.
func Safef(format string, texts ...string) string {
	values := make([]any, len(texts))
	for i, text := range texts {
		values[i] = text
	}
	return ansi.Line(fmt.Sprintf(format, values...))
}

// Age is a duration in its largest whole unit.
func Age(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Minute:
		return fmt.Sprintf("%ds", max(d, 0)/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%dh", d/time.Hour)
	}
	return fmt.Sprintf("%dd", d/day)
}

// When is a time to come as now's clock shows it, with its day unless that is today.
func When(at, now time.Time) string {
	at = at.In(now.Location())
	if at.Format(time.DateOnly) == now.Format(time.DateOnly) {
		return at.Format("at 15:04")
	}
	return at.Format("on Mon 2 Jan at 15:04")
}

// Size is a number of bytes in its largest whole unit.
func Size(bytes int64) string {
	switch {
	case bytes < 1<<10:
		return fmt.Sprintf("%d B", bytes)
	case bytes < 1<<20:
		return fmt.Sprintf("%d KiB", bytes>>10)
	case bytes < 1<<30:
		return fmt.Sprintf("%d MiB", bytes>>20)
	}
	return fmt.Sprintf("%.1f GiB", float64(bytes)/(1<<30))
}

// Count is a number with its noun, such as "1 file" or "3 repositories".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if stem, ok := strings.CutSuffix(noun, "ry"); ok {
		return fmt.Sprintf("%d %sries", n, stem)
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Some names as much of a list as fits in a table.
func Some(names []string) string { return first(3, names) }

// Several names as much of a list as fits in a message.
func Several(names []string) string { return first(20, names) }

func first(shown int, names []string) string {
	if len(names) <= shown {
		return ansi.Line(strings.Join(names, ", "))
	}
	return fmt.Sprintf("%s and %d more", first(shown, names[:shown]), len(names)-shown)
}

// Clip cuts a text to at most n bytes, and lets go of the rest.
func Clip(text string, n int) string {
	if len(text) <= n {
		return text
	}
	return strings.ToValidUTF8(text[:n], "") + "…"
}

// Summary makes one short, safe line of a text. It is a copy, so that it does not keep a large record in memory.
func Summary(text string) string {
	const longest = 300
	return strings.Clone(Clip(ansi.Line(Clip(text, 4*longest)), longest))
}

// OfError is an error's message with its tokens masked, or "" for nil.
func OfError(err error) string {
	if err == nil {
		return ""
	}
	return secret.Mask(err.Error())
}

// Capital raises the first letter of one of our own phrases, which are ASCII.
func Capital(phrase string) string {
	first := min(len(phrase), 1)
	return strings.ToUpper(phrase[:first]) + phrase[first:]
}
