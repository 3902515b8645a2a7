package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"
)

// orphanPatience is how long the child of a killed run is waited for. One that takes longer has hung.
const orphanPatience = time.Minute

type trackerKey struct{}

// AwaitOrphan waits for a child that has outlived a killed run, and that had the Tracker of the same path as its
// stdin. The context that it gives holds this run's Tracker, until done is called. The caller keeps other live runs off
// the path. If the file cannot be made, nothing is waited for.
//
// The tracker is an empty, locked file. A child keeps that lock from its first instant until it exits, and does not
// pass it to a daemon, which gets another stdin.
func AwaitOrphan(ctx context.Context, path string) (tracked context.Context, done func()) {
	_ = os.MkdirAll(filepath.Dir(path), 0o700) // opening reports it
	file, err := os.OpenFile(path, os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return ctx, func() {}
	}
	Until(ctx, orphanPatience, func() bool {
		return !errors.Is(unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
	})
	return context.WithValue(ctx, trackerKey{}, file), func() {
		if ctx.Err() == nil { // otherwise the orphan may still be there for the next run
			_ = os.Remove(path)
		}
		_ = file.Close()
	}
}

// Tracker is the stdin for a child whose work the next run must not repeat. It is nil outside AwaitOrphan.
func Tracker(ctx context.Context) io.Reader {
	file, _ := ctx.Value(trackerKey{}).(io.Reader)
	return file
}
