package config

import (
	"fmt"
	"strconv"
	"strings"

	"handoff-tui/internal/text"
)

// HandoffAt is how full a successor's context gets before it hands off. Its zero value is "never".
type HandoffAt struct {
	Percent int // of the point at which the agent would compact
	Tokens  int
}

// UnmarshalText reads "80%", a size such as "150k", or "never".
func (h *HandoffAt) UnmarshalText(written []byte) error {
	const fewestTokens = 1000 // a smaller number is a percentage that lacks its sign
	value := strings.TrimSpace(string(written))
	number, isPercent := strings.CutSuffix(value, "%")
	percent, _ := strconv.Atoi(strings.TrimSpace(number))
	tokens, _ := text.ParseTokens(value)
	switch {
	case strings.EqualFold(value, "never"):
		*h = HandoffAt{}
	case isPercent && percent >= 1 && percent <= 100:
		*h = HandoffAt{Percent: percent}
	case tokens >= fewestTokens:
		*h = HandoffAt{Tokens: tokens}
	default:
		return fmt.Errorf(
			`handoff_at is %q, and has to be a percentage from "1%%" to "100%%", a size such as "150k", or "never"`,
			value,
		)
	}
	return nil
}

// Point is the size in tokens at which a session hands off, given that at which it would be compacted. It is 0 for
// never.
func (h HandoffAt) Point(compactsAt int) int {
	if h.Tokens > 0 {
		return h.Tokens
	}
	return compactsAt * h.Percent / 100
}
