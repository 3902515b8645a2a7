package text

import (
	"strconv"
	"strings"
)

// ParseTokens reads a positive number of tokens, such as "150000", "150k" or "1.5M".
func ParseTokens(size string) (int, bool) {
	const most = 1e9
	size, unit := strings.ToLower(strings.TrimSpace(size)), 1.0
	if number, ok := strings.CutSuffix(size, "k"); ok {
		size, unit = number, 1e3
	} else if number, ok := strings.CutSuffix(size, "m"); ok {
		size, unit = number, 1e6
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(size), 64)
	if tokens := number * unit; err == nil && tokens >= 1 && tokens <= most {
		return int(tokens), true
	}
	return 0, false
}
