package monitor

import (
	"errors"
	"io/fs"
	"strings"
	"syscall"

	"github.com/fsnotify/fsnotify"
)

// watcher keeps file events on a changing set of folders. Without events, the clock alone drives the monitor.
type watcher struct {
	notify  *fsnotify.Watcher
	watched map[string]bool // false for a folder that could not be watched
	err     error
}

func newWatcher() *watcher {
	notify, err := fsnotify.NewWatcher()
	return &watcher{notify: notify, watched: map[string]bool{}, err: err}
}

func (w *watcher) events() <-chan fsnotify.Event {
	if w.notify == nil {
		return nil
	}
	return w.notify.Events
}

func (w *watcher) errors() <-chan error {
	if w.notify == nil {
		return nil
	}
	return w.notify.Errors
}

func (w *watcher) close() {
	if w.notify != nil {
		_ = w.notify.Close()
	}
}

// forget lets a folder that was removed or has just appeared be watched anew. So too those inside it, whose watches
// would follow it to its new name.
func (w *watcher) forget(event fsnotify.Event) {
	if _, known := w.watched[event.Name]; !known || !event.Has(fsnotify.Remove|fsnotify.Rename|fsnotify.Create) {
		return
	}
	for dir := range w.watched {
		if dir == event.Name || strings.HasPrefix(dir, event.Name+"/") {
			w.drop(dir)
		}
	}
}

func (w *watcher) drop(dir string) {
	_ = w.notify.Remove(dir)
	delete(w.watched, dir)
}

// watch reports whether it has added a folder.
func (w *watcher) watch(dirs []string, retry bool) bool {
	if w.notify == nil {
		return false
	}
	wanted := make(map[string]bool, len(dirs))
	for _, dir := range dirs {
		wanted[dir] = true
	}
	for dir := range w.watched {
		if !wanted[dir] {
			w.drop(dir)
		}
	}
	if retry {
		w.err = nil
	}
	added := false
	for dir := range wanted {
		ok, tried := w.watched[dir]
		givenUp := tried && !retry
		if ok || givenUp {
			continue
		}
		err := w.notify.Add(dir)
		w.watched[dir] = err == nil
		added = added || err == nil
		if err != nil && !unreachable(err) {
			w.err = err
		}
	}
	return added
}

// unreachable tells a folder that is not there for us from a watcher that has run out of room.
func unreachable(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOTDIR)
}
