package markdown

import (
	"regexp"
	"strings"
	"sync"
)

var gap = sync.OnceValue(func() *regexp.Regexp {
	const bracketed = `\[[^\]]*\]|<[^<>]*>|\$?\{+[^{}]*\}+`
	const dummies = `_{3,}|\bYYYY[-/.MD]*|\b[DM]{2}/[DM]{2}/YYYY|\bHH:MM\b|\b(TBD|TODO|XXX)\b`
	const numbered = `(?i:^(step|task|item|action|decision|file) \d\b|^(first|second|third) (step|task|item|thing)\.?$)`
	return regexp.MustCompile(bracketed + "|" + dummies + "|" + numbered)
})

// WithoutGaps removes a template's placeholders from a text, and reports whether there were any.
func WithoutGaps(marked string) (rest string, found bool) {
	// The pattern is slow, and all but a short text needs a bracket or a blank to be a placeholder.
	const short, longest = 20, 400
	hasSign := strings.ContainsAny(marked, "[<{") || strings.Contains(marked, "___")
	possible := len(marked) <= short || hasSign
	if !possible || len(marked) > longest {
		return marked, false
	}
	rest = gap().ReplaceAllString(marked, "")
	return rest, rest != marked
}

// IsAside reports whether a whole text is in italics or in round brackets, as a template's advice to its writer is.
func IsAside(marked string) bool {
	for _, pair := range []string{"**", "__", "()"} {
		inner, opens := strings.CutPrefix(marked, pair[:1])
		if opens && len(inner) > 1 && strings.IndexByte(inner, pair[1]) == len(inner)-1 {
			return true
		}
	}
	return false
}
