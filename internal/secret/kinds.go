package secret

import (
	"slices"
	"strings"
)

const (
	shortestKey      = 20
	shortestValue    = 10
	shortestPassword = 6
	longestValue     = 4096 // bounds the scan of a text that has no spaces
)

var (
	// plainPrefixes start nothing but a key, so they count inside a word too, as after a colour code or a `\n`.
	plainPrefixes = []string{
		"ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "sk-ant-", "sk-proj-", "sk_live_", "rk_live_",
		"sk_test_", "whsec_", "xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-", "dop_v1_", "shpat_", "pypi-AgE",
	}
	// vaguePrefixes also start ordinary names, so what follows them has to look random.
	vaguePrefixes = []string{"sk-", "npm_", "hf_", "AKIA", "ASIA", "AIza", "eyJ", "ya29"}

	secretNames = []string{
		"password", "passwd", "passphrase", "secret", "token", "apikey", "api-key", "_key", "_pass", "_pat",
		"credentials", "accesskey", "secretkey",
	}
)

// issuedKey knows the prefixes that services give their keys.
func issuedKey(text string, word span) (span, bool) {
	cut := isCut(text, word.end)
	letters := text[word.start:word.end]
	if len(letters) < shortestKey && !cut && !strings.HasPrefix(text[word.start:], "ya29.") {
		return span{}, false
	}
	for _, prefix := range plainPrefixes {
		before, rest, found := strings.Cut(letters, prefix)
		whole := len(prefix+rest) >= shortestKey && (holds(rest, isDigit) || holds(rest, isUpper) || hasLongRun(rest))
		if found && (whole || cut) {
			return span{word.start + len(before), word.end}, true
		}
	}
	for _, prefix := range vaguePrefixes {
		if !strings.HasPrefix(letters, prefix) {
			continue
		}
		key := span{word.start, dottedEnd(text, word.end)}
		rest := text[key.start+len(prefix) : key.end]
		random := hasLongRun(rest) || (holds(rest, isUpper) && holds(rest, isDigit))
		if (key.end-key.start >= shortestKey && random) || (cut && rest != "") {
			return key, true
		}
	}
	return span{}, false
}

// dottedEnd takes in the further parts of a key such as a JSON web token.
func dottedEnd(text string, end int) int {
	for end+1 < len(text) && text[end] == '.' && isWordByte(text[end+1]) {
		end = skip(text, end+1, isWordByte)
	}
	return end
}

// hasLongRun reports whether a text has more letters and digits in a row than a word would.
func hasLongRun(text string) bool {
	const longestWord = 15
	for start := 0; start < len(text); {
		end := skip(text, start, isAlphanumeric)
		if end-start > longestWord {
			return true
		}
		start = end + 1
	}
	return false
}

// urlPassword finds the password in scheme://user:password@host.
func urlPassword(text string, scheme span) (span, bool) {
	if !strings.HasPrefix(text[scheme.end:], "://") {
		return span{}, false
	}
	start := scheme.end + len("://")
	end := skip(text, start, func(b byte) bool { return isVisible(b) && strings.IndexByte("/\"'`", b) < 0 })
	login := text[start:end]
	at := strings.LastIndexByte(login, '@')
	cut := at < 0 && isCut(text, end)
	if !cut {
		login = login[:max(at, 0)]
	}
	user, password, _ := strings.Cut(login, ":")
	if password == "" || isStandIn(password) || (len(password) < shortestPassword && !cut) {
		return span{}, false
	}
	return span{start + len(user) + 1, start + len(login)}, true
}

// isStandIn reports whether a value only says where the credential goes, as $TOKEN and <password> do.
func isStandIn(value string) bool { return strings.ContainsAny(value[:1], "$<{*[%") }

// namedValue finds the value in `API_KEY=value`, `"password": "value"`, `--token value` and `Bearer value`.
func namedValue(text string, name span) (span, bool) {
	start := skip(text, name.end, isSeparator)
	if start == name.end || !namesSecret(text, name, text[name.end:start]) {
		return span{}, false
	}
	end := skip(text[:min(len(text), start+longestValue)], start, func(b byte) bool {
		return isVisible(b) && strings.IndexByte("\"'`,;&()<>[]{}\\|", b) < 0
	})
	value := strings.TrimRight(text[start:end], ".:*")
	if value == "" || isStandIn(value) || isPath(value) || strings.HasPrefix(text[end:], "(") {
		return span{}, false
	}
	found := span{start, start + len(value)}
	return found, isRandom(value) || isCut(text, found.end)
}

func namesSecret(text string, name span, separator string) bool {
	word := text[name.start:name.end]
	endsIn := func(suffix string) bool { return hasSuffixFold(text[:name.end], suffix) }
	if assigns(separator) || strings.HasPrefix(word, "--") {
		return slices.ContainsFunc(secretNames, endsIn) || endsIn("api key")
	}
	return namesScheme(text[:name.end])
}

func assigns(separator string) bool {
	return holds(separator, func(b byte) bool { return b == ':' || b == '=' })
}

// namesScheme reports whether a text ends in the scheme of an Authorization header.
func namesScheme(text string) bool {
	return hasSuffixFold(text, "bearer") || hasSuffixFold(text, "authorization: basic") ||
		hasSuffixFold(text, "authorization: token")
}

func hasSuffixFold(text, lowerSuffix string) bool {
	const caseBit = 0x20
	if len(text) < len(lowerSuffix) || text[len(text)-1]|caseBit != lowerSuffix[len(lowerSuffix)-1] {
		return false
	}
	return strings.EqualFold(text[len(text)-len(lowerSuffix):], lowerSuffix)
}

// isPath reports whether a value says where a credential is kept.
func isPath(value string) bool {
	rooted := strings.HasPrefix(value, "/") && !hasLongRun(value)
	return rooted || strings.HasPrefix(value, "~/") || strings.HasPrefix(value, "./") || strings.Contains(value, "://")
}

// isRandom tells a value from the name of a variable, a number or a date.
func isRandom(value string) bool {
	if len(value) < shortestValue || !holds(value, isDigit) {
		return false
	}
	return holds(value, isLower) || (holds(value, isUpper) && hasLongRun(value))
}

// privateKey finds what follows the header of a private key: up to its footer, or while it looks like a key.
func privateKey(text string, word span) (span, bool) {
	if !strings.HasSuffix(text[word.start:word.end], "-----BEGIN") {
		return span{}, false
	}
	const longestLabel, longestKey = 40, 16 << 10
	label, _, closed := strings.Cut(text[word.end:min(len(text), word.end+longestLabel)], "-----")
	if !closed || !strings.Contains(label, "PRIVATE KEY") {
		return span{}, false
	}
	start := word.end + len(label) + len("-----")
	if length := strings.Index(text[start:min(len(text), start+longestKey)], "-----END"); length > 0 {
		return span{start, start + length}, true
	}
	end := start
	for {
		from := skip(text, end, func(b byte) bool { return b <= ' ' })
		to := skip(text, from, func(b byte) bool { return isAlphanumeric(b) || strings.IndexByte(`+/=\`, b) >= 0 })
		if to == from || (to-from < shortestKey && !isCut(text, to)) {
			return span{start, end}, end > start
		}
		end = to
	}
}
