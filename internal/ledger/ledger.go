package ledger

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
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
	if old, err := l.Text(r.Key); err == nil && old == text { // each write waits for the disk
		return l.put(r)
	}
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
	return load[Record](l.path(key, ".json"), key, Version, "ledger record: restore it, or move it out of that folder")
}

func (r Record) header() (version int, key string) { return r.Version, r.Key }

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
	return store(l, l.path(r.Key, ".json"), r)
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
	return fmt.Errorf("the ledger cannot be written (%w): "+
		"make %s writable or free some space there, or set XDG_STATE_HOME", err, l)
}

func tooNew(path string) error {
	return fmt.Errorf("%s was written by a newer handoff-tui: upgrade this one", path)
}
