package text

import (
	"testing"
	"time"
)

func TestWhenNamesTheDayUnlessItIsToday(t *testing.T) {
	now := time.Date(2027, 1, 4, 13, 0, 0, 0, time.FixedZone("", 2*60*60))
	for left, want := range map[time.Duration]string{2 * time.Hour: "at 15:00", 12 * time.Hour: "on Tue 5 Jan at 01:00"} {
		if got := When(now.Add(left).UTC(), now); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
