package ledger

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// KeepFilesFor is how long the files of a teardown are kept. Its commits are kept for good, under refs.
const KeepFilesFor = 30 * 24 * time.Hour

const teardownVersion = 1

// Teardown is what a landing or a cleanup has removed for one record, so that it can be put back. It is written before
// anything is removed.
type Teardown struct {
	Version int       `json:"version"`
	Key     string    `json:"key"` // of the record
	At      time.Time `json:"at"`
	Repo    string    `json:"repo,omitempty"`

	Branches []Branch `json:"branches,omitempty"`
	Worktree string   `json:"worktree,omitempty"`
	Branch   string   `json:"branch,omitempty"` // that the worktree had checked out; "" if HEAD was detached
	Head     string   `json:"head,omitempty"`
	Staged   string   `json:"staged,omitempty"`  // a commit of the index
	Stashes  []string `json:"stashes,omitempty"` // that an unfinished rebase or merge had made

	// Paths in the worktree. Copies of the files lie in KeptFiles.
	Uncommitted []string `json:"uncommitted,omitempty"` // one without a copy had been deleted
	Ignored     []string `json:"ignored,omitempty"`     // a folder ends in a slash
	Bulky       []string `json:"bulky,omitempty"`       // ignored, and not kept
	Expired     bool     `json:"expired,omitempty"`     // the copies have been deleted

	Restoring string `json:"restoring,omitempty"` // the worktree that a restore has begun to make
}

// Branch is a local branch that was deleted.
type Branch struct {
	Name   string `json:"name"`
	Tip    string `json:"tip"`
	Remote string `json:"remote,omitempty"` // with Merge, its upstream
	Merge  string `json:"merge,omitempty"`
}

func (l Ledger) kept(names ...string) string {
	return filepath.Join(append([]string{string(l), "kept"}, names...)...)
}

// KeptFiles is the folder with the copies of a teardown's files.
func (l Ledger) KeptFiles(key string) string { return l.kept(key, "files") }

// Teardown reads what was removed for a record. Where nothing was, the error is fs.ErrNotExist.
func (l Ledger) Teardown(key string) (Teardown, error) {
	return load[Teardown](l.kept(key, "teardown.json"), key, teardownVersion, "list of kept files: move its folder away")
}

func (t Teardown) header() (version int, key string) { return t.Version, t.Key }

// PutTeardown stores what is about to be removed.
func (l Ledger) PutTeardown(t Teardown) error {
	t.Version = teardownVersion
	return store(l, l.kept(t.Key, "teardown.json"), t)
}

// ForgetTeardown deletes what was kept, once it is back in its place.
func (l Ledger) ForgetTeardown(key string) error {
	if err := os.Remove(l.kept(key, "teardown.json")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.RemoveAll(l.kept(key))
}

// Teardowns lists those that can be read, newest first.
func (l Ledger) Teardowns() []Teardown {
	entries, _ := os.ReadDir(l.kept())
	var all []Teardown
	for _, entry := range entries {
		if t, err := l.Teardown(entry.Name()); err == nil {
			all = append(all, t)
		}
	}
	slices.SortFunc(all, func(a, b Teardown) int { return cmp.Or(b.At.Compare(a.At), cmp.Compare(a.Key, b.Key)) })
	return all
}

// ExpireKeptFiles deletes the copies that are older than KeepFilesFor. One that cannot be deleted is tried next time.
func (l Ledger) ExpireKeptFiles(now time.Time) {
	entries, _ := os.ReadDir(l.kept())
	for _, entry := range entries {
		if _, err := os.Lstat(l.KeptFiles(entry.Name())); err != nil {
			continue
		}
		t, err := l.Teardown(entry.Name())
		if err != nil || now.Sub(t.At) < KeepFilesFor {
			continue
		}
		t.Expired = true
		if l.PutTeardown(t) == nil {
			_ = os.RemoveAll(l.KeptFiles(t.Key))
		}
	}
}
