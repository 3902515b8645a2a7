// Package ledger stores what was launched, and nothing that can be observed instead.
//
// Every file is private to the user and replaced atomically, so any number of processes may read and write at once. A
// record that cannot be read is reported and left as it is.
package ledger

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"handoff-tui/internal/proc"
)

// Ledger is the path of the state folder.
type Ledger string

// NewKey returns a key for a new record. It has the form of a session id, which it is for a plan.
func NewKey() string {
	var key [4]byte
	_, _ = rand.Read(key[:])
	return fmt.Sprintf("%x", key)
}

// Launches is the folder of the records.
func (l Ledger) Launches() string { return filepath.Join(string(l), "launches") }

// Dismissals is the folder with an empty file for each dismissed handoff, named by its digest.
func (l Ledger) Dismissals() string { return filepath.Join(string(l), "dismissed") }

func (l Ledger) path(key, extension string) string {
	return filepath.Join(l.Launches(), key+extension)
}

// Add writes a new record with the text that was launched.
func (l Ledger) Add(r Record, text string) error {
	if err := l.SetText(r.Key, text); err != nil {
		return err
	}
	return l.put(r)
}

// SetText replaces the text beside a record.
func (l Ledger) SetText(key, text string) error { return l.write(l.path(key, ".md"), []byte(text)) }

// Text is the handoff as launched.
func (l Ledger) Text(key string) (string, error) {
	data, err := os.ReadFile(l.path(key, ".md"))
	return string(data), err
}

// Get reads one record.
func (l Ledger) Get(key string) (Record, error) {
	path := l.path(key, ".json")
	data, err := os.ReadFile(path)
	if err != nil {
		return Record{}, err
	}
	var r Record
	if err := json.Unmarshal(data, &r); r.Version > Version {
		return Record{}, fmt.Errorf("%s was written by a newer handoff-tui: upgrade this one", path)
	} else if err != nil || r.Version < 1 || r.Key != key {
		return Record{}, fmt.Errorf("%s is not a valid ledger record: restore it, or move it out of that folder", path)
	}
	return r, nil
}

// Update changes a record under a lock, so that no other writer's change is lost.
func (l Ledger) Update(ctx context.Context, key string, change func(*Record)) error {
	unlock, err := l.Lock(ctx, "records")
	if err != nil {
		return err
	}
	defer unlock()
	r, err := l.Get(key)
	if err != nil {
		return err
	}
	change(&r)
	return l.put(r)
}

// Remove forgets a launch that never happened.
func (l Ledger) Remove(key string) error {
	return errors.Join(os.Remove(l.path(key, ".json")), os.Remove(l.path(key, ".md")))
}

// Dismiss hides every handoff with this content, or shows it again.
func (l Ledger) Dismiss(digest string, dismissed bool) error {
	path := filepath.Join(l.Dismissals(), digest)
	if dismissed {
		return l.write(path, nil)
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (l Ledger) put(r Record) error {
	r.Version = Version
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return l.write(l.path(r.Key, ".json"), append(data, '\n'))
}

func (l Ledger) write(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return l.unwritable(err)
	}
	if err := renameio.WriteFile(path, data, 0o600, renameio.WithTempDir(filepath.Dir(path))); err != nil {
		return l.unwritable(err)
	}
	return nil
}

func (l Ledger) unwritable(err error) error {
	return fmt.Errorf(
		"the ledger cannot be written (%w): make %s writable or free some space there, or set XDG_STATE_HOME",
		err,
		l,
	)
}

// ErrLocked is a lock that another process holds.
var ErrLocked = errors.New("locked by another process")

// Lock waits for a named lock that all our processes share. The kernel releases it if its holder dies.
func (l Ledger) Lock(ctx context.Context, name string) (unlock func(), err error) {
	const retry = 10 * time.Millisecond
	for {
		if unlock, err = l.TryLock(name); !errors.Is(err, ErrLocked) {
			return unlock, err
		}
		if !proc.Sleep(ctx, retry) {
			return nil, ctx.Err()
		}
	}
}

// TryLock is Lock without the wait: it fails with ErrLocked.
func (l Ledger) TryLock(name string) (unlock func(), err error) {
	dir := filepath.Join(string(l), "locks")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, l.unwritable(err)
	}
	sum := sha256.Sum256([]byte(name))
	lock := flock.New(filepath.Join(dir, fmt.Sprintf("%x", sum[:8])))
	if got, err := lock.TryLock(); err != nil {
		return nil, l.unwritable(err)
	} else if !got {
		return nil, ErrLocked
	}
	return func() { _ = lock.Unlock() }, nil
}
