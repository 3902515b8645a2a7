package config

import (
	"strings"
	"testing"
)

func TestHandoffAt(t *testing.T) {
	for written, want := range map[string]int{`"80%"`: 160_000, `"150K"`: 150_000, `90000`: 90_000, `"Never"`: 0} {
		c, err := load(t, "handoff_at = "+written)
		if got := c.HandoffAt.Point(200_000); err != nil || got != want {
			t.Errorf("%s: got %d, %v", written, got, err)
		}
	}
	for _, written := range []string{`"0%"`, `"101%"`, `80`, `0.8`, `"-5k"`, `""`, `"soon"`, `"nan"`, `true`} {
		if _, err := load(t, "handoff_at = "+written); err == nil || !strings.Contains(err.Error(), `such as "150k"`) {
			t.Errorf("%s: got %v", written, err)
		}
	}
}
