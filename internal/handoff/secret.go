package handoff

import "handoff-tui/internal/secret"

// secretLines lists the first few lines that look as if they hold a credential.
func secretLines(text string) []int {
	const most = 5
	return secret.Lines(text, most)
}
