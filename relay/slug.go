package relay

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/secret"
)

// nameOf prefers the end of the handoff's branch, which someone has already made short.
func nameOf(h handoff.Handoff) string {
	if name := Slug(path.Base(h.Branch)); name != "" && !slices.Contains(git.CommonBases, h.Branch) {
		return name
	}
	return cmp.Or(Slug(h.Title), Slug(h.NextAction), "successor")
}

// Slug makes a few lower-case words, joined by hyphens, of a title.
func Slug(title string) string {
	const longest = 28
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(secret.Mask(title)))
	isSeparator := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	alreadyShort := len(title) <= longest && !strings.Contains(title, " ")
	slug := ""
	for word := range strings.FieldsFuncSeq(plain, isSeparator) {
		if slug != "" && len(slug)+len(word) >= longest {
			break
		}
		if alreadyShort || !slices.Contains([]string{"a", "an", "the"}, word) {
			slug += "-" + word[:min(len(word), longest)]
		}
	}
	return strings.TrimPrefix(slug, "-")
}
