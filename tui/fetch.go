package tui

import "context"

// fetcher keeps stale results away from a dialog or a pane: of its readings, only the latest is applied.
type fetcher struct {
	cancel context.CancelFunc // of the reading in flight, or nil
}

func (f *fetcher) inFlight() bool { return f.cancel != nil }

// drop gives up the reading in flight, if there is one.
func (f *fetcher) drop() {
	if f.inFlight() {
		f.cancel()
		f.cancel = nil
	}
}

// fetch runs read off the UI loop, and then apply on it, unless the reading has been dropped or replaced by then.
// A reading changes nothing of the user's, so quitting does not wait for it as it does for a task.
func fetch[T any](m *model, f *fetcher, read func(context.Context) (T, error), apply func(T, error)) {
	f.drop()
	ctx, cancel := context.WithCancel(m.ctx)
	f.cancel = cancel
	m.goroutines.Go(func() {
		result, err := read(ctx)
		m.send(func() {
			if ctx.Err() == nil {
				f.drop()
				apply(result, err)
			}
		})
	})
}

// fetchValue is fetch for a reading that cannot fail.
func fetchValue[T any](m *model, f *fetcher, read func(context.Context) T, apply func(T)) {
	fetch(m, f,
		func(ctx context.Context) (T, error) { return read(ctx), nil },
		func(result T, _ error) { apply(result) },
	)
}
