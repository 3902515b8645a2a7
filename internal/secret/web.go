package secret

import "strings"

// webhookPlaces start the addresses whose rest is all that it takes to use them.
var webhookPlaces = []string{
	"hooks.slack.com/services/", "hooks.slack.com/workflows/", "hooks.slack.com/triggers/", "discord.com/api/webhooks/",
	"discordapp.com/api/webhooks/", "webhook.office.com/webhookb2/", "hooks.zapier.com/hooks/catch/",
	"api.telegram.org/bot",
}

// webhook finds the private part of a webhook's address.
func webhook(text string, scheme span) (span, bool) {
	if !strings.HasPrefix(text[scheme.end:], "://") {
		return span{}, false
	}
	end := skip(text[:min(len(text), scheme.end+longestValue)], scheme.end, func(b byte) bool {
		return isWordByte(b) || strings.IndexByte(":/.@%", b) >= 0
	})
	address := strings.TrimRight(text[scheme.end:end], ".:")
	for _, place := range webhookPlaces {
		if before, private, _ := strings.Cut(address, place); private != "" {
			start := scheme.end + len(before) + len(place)
			return span{start, start + len(private)}, true
		}
	}
	return span{}, false
}

// cookieHeader finds the cookies in a Cookie or Set-Cookie header.
func cookieHeader(text string, name span) (span, bool) {
	if !hasSuffixFold(text[:name.end], "cookie") {
		return span{}, false
	}
	start := skip(text, name.end, isSeparator)
	equals := skip(text, start, func(b byte) bool { return isWordByte(b) || b == '.' })
	isHeader := strings.Contains(text[name.end:start], ":") && strings.HasPrefix(text[equals:], "=")
	if !isHeader {
		return span{}, false
	}
	end := cookiesEnd(text[:min(len(text), equals+longestValue)], equals+1)
	value := text[equals+1 : end]
	return span{start, end}, value != "" && (!isStandIn(value) || strings.Contains(value, "; "))
}

// cookiesEnd is where a list of cookies ends, given the start of its first value.
func cookiesEnd(text string, end int) int {
	for ; end < len(text); end++ {
		b, previous := text[end], text[end-1]
		opensValue := b == '"' && previous == '=' && end+1 < len(text) && isAlphanumeric(text[end+1])
		between := b == ' ' && previous == ';'
		inCookie := isVisible(b) && strings.IndexByte("\"'`\\|", b) < 0
		if opensValue {
			end = argumentAt(text, end).end
		} else if !between && !inCookie {
			return end
		}
	}
	return len(text)
}
