package ledger

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"handoff-tui/internal/proc"
)

// ErrLocked is a lock that another process holds.
var ErrLocked = errors.New("locked by another process")

// Lock waits for a named lock that all our processes share. The kernel releases it if its holder dies.
func (l Ledger) Lock(ctx context.Context, name string) (unlock func(), err error) {
	const retry = 10 * time.Millisecond
	// A free lock is taken even under a context that has ended, so that what has just been done can still be recorded.
	if unlock, err = l.TryLock(name); !errors.Is(err, ErrLocked) {
		return unlock, err
	}
	lock := flock.New(l.lockPath(name))
	if _, err := lock.TryLockContext(ctx, retry); err != nil {
		return nil, cmp.Or(ctx.Err(), l.unwritable(err))
	}
	return func() { _ = lock.Unlock() }, nil
}

// TryLock is Lock without the wait: it fails with ErrLocked.
func (l Ledger) TryLock(name string) (unlock func(), err error) {
	path := l.lockPath(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, l.unwritable(err)
	}
	lock := flock.New(path)
	locked, err := lock.TryLock()
	if err != nil {
		return nil, l.unwritable(err)
	}
	if !locked {
		return nil, ErrLocked
	}
	return func() { _ = lock.Unlock() }, nil
}

// AwaitOrphan is proc.AwaitOrphan for the agent's command that a killed run has left at work on something.
func (l Ledger) AwaitOrphan(ctx context.Context, name string) (tracked context.Context, done func()) {
	return proc.AwaitOrphan(ctx, l.lockPath("orphan "+name))
}

func (l Ledger) lockPath(name string) string {
	sum := sha256.Sum256([]byte(name))
	return filepath.Join(string(l), "locks", fmt.Sprintf("%x", sum[:8]))
}
