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

// Until polls a condition, and reports whether it held before the timeout or the end of the context.
func Until(ctx context.Context, timeout time.Duration, holds func() bool) bool {
	const every = 20 * time.Millisecond
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for !holds() {
		if !Sleep(ctx, every) {
			return false
		}
	}
	return true
}
