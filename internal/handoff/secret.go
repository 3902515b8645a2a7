package handoff

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var secretPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY|\b(?:sk-[\w-]*\d[\w-]{16,}|sk-ant-[\w-]{16,}|[sr]k_live_\w{16,}|gh[pousr]_\w{30,}|github_pat_\w{30,}|` +
		`glpat-[\w-]{20,}|npm_\w{36}|xox[abprs]-[\w-]{10,}|A[KS]IA[A-Z0-9]{16}|AIza[\w-]{35}|eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.)|` +
		`://[^\s/:@]+:[^\s/@$<{*]{6,}@|(?i:bearer [\w.=-]*\d[\w.=-]{16,}|` +
		`(?:passw(?:or)?d|secret|token|(?:api|access|secret)[_-]?key)["'*]*\s*[:=]\s*["'\x60* ]*[\w+/!@#%^&-]*(?:[a-z]\d|\d[a-z])[\w+/!@#%^&-]{6,})`)
})

// secretLines lists the first few lines that look as if they hold a credential.
func secretLines(text string) []int {
	const most, widest = 5, 4096
	var lines []int
	number := 0
	for line := range strings.Lines(text) {
		number++
		if line = line[:min(len(line), widest)]; maySpellSecret(line) && secretPattern().MatchString(line) {
			if lines = append(lines, number); len(lines) == most {
				break
			}
		}
	}
	return lines
}

// maySpellSecret spares nearly all lines the pattern, which costs more than the rest of parsing together.
func maySpellSecret(line string) bool {
	run, mixed := 0, false
	for i := range len(line) {
		c := line[i]
		if c <= ' ' {
			run = 0
			continue
		}
		if run++; run >= 8 && (mixed || c-'0' < 10 || c-'A' < 26) || c-'0' < 10 {
			mixed = true
			break
		}
	}
	if !mixed && !strings.Contains(line, "@") {
		return false
	}
	lower := strings.ToLower(line)
	return slices.ContainsFunc(secretHints[:], func(hint string) bool { return strings.Contains(lower, hint) }) ||
		strings.Contains(line, "@") && strings.Contains(line, "://")
}

var secretHints = [...]string{"key", "passw", "secret", "token", "bearer ", "sk-", "k_live_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "_pat_", "glpat-",
	"npm_", "xox", "akia", "asia", "aiza", "eyj"}
