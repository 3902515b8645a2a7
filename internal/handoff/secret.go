package handoff

import (
	"slices"
	"strings"
)

// secretLines lists the first few lines that look as if they hold a credential. It goes by words, since a pattern for
// the same costs five times the rest of parsing.
func secretLines(text string) []int {
	const most = 5
	var lines []int
	number := 0
	for line := range strings.Lines(text) {
		if number++; holdsSecret(line) {
			if lines = append(lines, number); len(lines) == most {
				break
			}
		}
	}
	return lines
}

func holdsSecret(line string) bool {
	const shortest = 10
	if strings.Contains(line, "PRIVATE KEY-----") || hasPasswordInURL(line) {
		return true
	}
	for end := 0; end < len(line); end++ {
		start := end
		for end < len(line) && (isWordByte(line[end]) || line[end] == '-') {
			end++
		}
		if word := line[start:end]; len(word) >= shortest && (isIssuedKey(word) || isRandom(word) && namesSecret(line[max(0, start-32):start])) {
			return true
		}
	}
	return false
}

// isIssuedKey knows the prefixes that services give their keys.
func isIssuedKey(word string) bool {
	return len(word) >= 20 && slices.ContainsFunc([]string{"sk-", "sk_live_", "rk_live_", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-",
		"npm_", "xoxb-", "xoxp-", "AKIA", "ASIA", "AIza", "eyJ"}, func(prefix string) bool {
		rest, ok := strings.CutPrefix(word, prefix)
		return ok && strings.ContainsFunc(rest, func(r rune) bool { return '0' <= r && r <= '9' || 'A' <= r && r <= 'Z' })
	})
}

// isRandom tells a value from the name of a variable or a date.
func isRandom(word string) bool {
	return strings.ContainsAny(word, "0123456789") && strings.ContainsAny(word, "abcdefghijklmnopqrstuvwxyz")
}

// namesSecret reports whether a text ends as "password: " or "API_KEY=" does.
func namesSecret(before string) bool {
	name := strings.TrimRight(before, " \t\"'`*:=")
	assigned := strings.ContainsAny(before[len(name):], ":=")
	name = strings.ToLower(name)
	return strings.HasSuffix(name, "bearer") || assigned && slices.ContainsFunc([]string{"password", "passwd", "secret", "token", "apikey", "api key", "api-key", "_key"},
		func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

func hasPasswordInURL(line string) bool {
	_, address, _ := strings.Cut(line, "://")
	login, _, ok := strings.Cut(address, "@")
	_, password, _ := strings.Cut(login, ":")
	return ok && len(password) >= 6 && !strings.ContainsAny(login, " /$<{*")
}
