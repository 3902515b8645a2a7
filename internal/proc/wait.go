package proc

import (
	"context"
	"time"
)

// Sleep waits, and reports whether the context outlasted the wait.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err() == nil
}

// Until polls a condition, and reports whether it held before the timeout or the end of the context. The pauses
// grow with the wait, so that polling does not slow down what is waited for.
func Until(ctx context.Context, timeout time.Duration, holds func() bool) bool {
	const shortest, longest = 20 * time.Millisecond, 100 * time.Millisecond
	began := time.Now()
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for !holds() {
		pause := min(max(time.Since(began)/10, shortest), longest)
		if !Sleep(ctx, pause) {
			return false
		}
	}
	return true
}
