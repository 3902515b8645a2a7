package tui

import (
	"context"
)

// done is closed when some work has ended. The zero value stands for no work.
type done chan struct{}

func (d done) wait() {
	if d != nil {
		<-d
	}
}

// write stores something off the UI loop, after all earlier writes, and even if the dashboard is quitting.
func (m *model) write(work func(context.Context) error, finished func(error)) {
	earlier, written := m.written, make(done)
	m.written = written
	m.goroutines.Go(func() {
		earlier.wait()
		err := work(context.WithoutCancel(m.ctx))
		close(written)
		if finished != nil {
			m.send(func() { finished(err) })
		}
	})
}
