package ledger

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/patch"
)

const (
	commentVersion  = 1
	reviewedVersion = 1

	// keepReviewedFor is how long after the last look it is remembered what was seen of a diff.
	keepReviewedFor = 90 * 24 * time.Hour
)

// Comment is a remark on a line of a diff that has not been sent. Each is a file of its own, which only the dashboard
// that began it writes: to edit a comment is to replace it by one with a new key. So no two dashboards can collide.
type Comment struct {
	Version int          `json:"version"`
	Key     string       `json:"key"`
	Session string       `json:"session"`
	At      time.Time    `json:"at"`
	Anchor  patch.Anchor `json:"anchor"`
	Commit  string       `json:"commit,omitempty"` // if it was made in the view of one
	Quote   string       `json:"quote"`
	Text    string       `json:"text"`
	Draft   bool         `json:"draft,omitempty"` // the user has not finished typing it
}

func (l Ledger) comments(session string) string {
	return filepath.Join(string(l), "comments", filepath.Base(session))
}

func (l Ledger) commentPath(c Comment) string {
	return filepath.Join(l.comments(c.Session), c.Key+".json")
}

// PutComment stores a comment.
func (l Ledger) PutComment(c Comment) error {
	c.Version = commentVersion
	return store(l, l.commentPath(c), c)
}

// RemoveComment deletes a comment. One that is gone already is no error.
func (l Ledger) RemoveComment(c Comment) error {
	if err := os.Remove(l.commentPath(c)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return l.unwritable(err)
	}
	return nil
}

// Comments lists those on some sessions, oldest first. The error names the files that cannot be read.
func (l Ledger) Comments(sessions ...string) ([]Comment, error) {
	var all []Comment
	var failures []error
	for _, session := range sessions {
		entries, _ := os.ReadDir(l.comments(session))
		for _, entry := range entries {
			key, isComment := strings.CutSuffix(entry.Name(), ".json")
			if !isComment {
				continue
			}
			if c, err := l.comment(session, key); err == nil {
				all = append(all, c)
			} else if !errors.Is(err, fs.ErrNotExist) {
				failures = append(failures, err)
			}
		}
	}
	slices.SortFunc(all, CompareComments)
	return all, errors.Join(failures...)
}

// CompareComments puts the older comment first.
func CompareComments(a, b Comment) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Key, b.Key)) }

func (l Ledger) comment(session, key string) (Comment, error) {
	path := l.commentPath(Comment{Session: session, Key: key})
	return load[Comment](path, session+"/"+key, commentVersion, "comment: move it out of that folder")
}

func (c Comment) header() (version int, key string) { return c.Version, c.Session + "/" + c.Key }

type reviewedFile struct {
	Version int        `json:"version"`
	Files   patch.Seen `json:"files"`
}

func (l Ledger) reviewedPath(session string) string {
	return filepath.Join(string(l), "reviewed", filepath.Base(session)+".json")
}

// Reviewed is what the user has been shown of a session's diff. Of a damaged file it is nothing, so that all is new
// again.
func (l Ledger) Reviewed(session string) (patch.Seen, error) {
	path := l.reviewedPath(session)
	var stored reviewedFile
	data, _ := os.ReadFile(path)
	err := json.Unmarshal(data, &stored)
	if stored.Version > reviewedVersion {
		return nil, tooNew(path)
	}
	if err != nil {
		stored.Files = nil
	}
	return stored.Files, nil
}

// PutReviewed stores what the user has been shown, and forgets the diffs at which nobody has looked for long.
func (l Ledger) PutReviewed(session string, seen patch.Seen) error {
	path := l.reviewedPath(session)
	if _, err := os.Stat(path); err != nil { // so that the folder is read once for a session, and not at each look
		removeOlder(filepath.Dir(path), time.Now().Add(-keepReviewedFor))
	}
	data, err := json.Marshal(reviewedFile{reviewedVersion, seen})
	if err != nil {
		return err
	}
	return l.write(path, append(data, '\n'))
}

func removeOlder(dir string, than time.Time) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().Before(than) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}
