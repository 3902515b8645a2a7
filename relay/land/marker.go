package land

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"handoff-tui/internal/files"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/text"
)

// marker lies in a checkout's git folder while a git command of ours rewrites its files. If that command is cut off,
// the marker tells what it left from the user's own changes.
type marker struct {
	From   string    `json:"from"`
	To     string    `json:"to"`
	Branch string    `json:"branch,omitempty"`
	At     time.Time `json:"at"`
	Clean  []string  `json:"clean"` // files that the command may write, and that were as From has them
	Added  []string  `json:"added"` // of those, the ones that From lacks

	path string
}

func newMarker(ctx context.Context, c git.Checkout, name, from, to string) (*marker, error) {
	m := &marker{From: from, To: to, At: time.Now(), path: filepath.Join(c.GitDir, name)}
	dir := git.Dir(c.Top)
	out, err := dir.Read(ctx, "diff-tree", "-r", "--name-status", "--no-renames", "--ignore-submodules", "-z", from, to)
	if err != nil {
		return nil, err
	}
	for change := range slices.Chunk(git.Fields(out), 2) {
		added, path := change[0] == "A", change[1]
		if added && files.Exists(filepath.Join(c.Top, path)) {
			continue
		}
		m.Clean = append(m.Clean, path)
		if added {
			m.Added = append(m.Added, path)
		}
	}
	status, err := dir.Status(ctx, m.Clean...)
	m.Clean = without(m.Clean, status.Dirty)
	return m, err
}

func readMarker(c git.Checkout, name string) *marker {
	m := &marker{path: filepath.Join(c.GitDir, name)}
	data, err := os.ReadFile(m.path)
	if err != nil || json.Unmarshal(data, m) != nil {
		return nil
	}
	return m
}

func (m *marker) write() error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return renameio.WriteFile(m.path, data, 0o600, renameio.WithTempDir(filepath.Dir(m.path)))
}

func (m *marker) remove() { _ = os.Remove(m.path) }

// clearLocks removes the locks that our git has left by being killed: those that it took soon after the marker was
// written, where no git is running any more.
func (m *marker) clearLocks(c git.Checkout) {
	const soon = 10 * time.Minute
	locks := []string{filepath.Join(c.GitDir, "index.lock"), filepath.Join(c.GitDir, "HEAD.lock")}
	if m.Branch != "" {
		locks = append(locks, filepath.Join(c.Common, git.Heads, m.Branch+".lock"))
	}
	for _, lock := range locks {
		stamp := filestamp.Of(lock)
		after := stamp.Time().Sub(m.At)
		if stamp.Exists() && after > -time.Second && after < soon && !gitRunsIn(context.Background(), c.Top) {
			_ = os.Remove(lock)
		}
	}
}

// mend puts back the files that the command has written, whole or in part, and lists them. It touches only a file that
// is missing or holds a leading part of a version that git has, so it cannot cost anyone's edit.
func (m *marker) mend(ctx context.Context, c git.Checkout) ([]string, error) {
	dir := git.Dir(c.Top)
	status, err := dir.Status(ctx, m.Clean...)
	if err != nil {
		return nil, err
	}
	present := slices.DeleteFunc(slices.Clone(m.Added), func(path string) bool {
		return !files.Exists(filepath.Join(c.Top, path))
	})
	changed := among(m.Clean, slices.Concat(status.Dirty, present))
	damaged := slices.DeleteFunc(changed, func(path string) bool { return !m.halfWritten(ctx, c, path) })
	if len(damaged) == 0 {
		return nil, nil
	}
	// Removals come first, since they free the space that the rest needs.
	for _, path := range damaged {
		_ = os.Remove(filepath.Join(c.Top, path))
	}
	tracked := without(damaged, m.Added)
	err = errors.Join(
		dir.Feed(ctx, damaged, withFedPaths("reset", "--quiet", m.From)...),
		dir.Feed(ctx, tracked, "checkout-index", "--force", "--stdin", "-z"),
	)
	if err != nil && len(tracked) > 0 {
		quoted := make([]string, len(tracked))
		for i, path := range tracked {
			quoted[i] = text.Quote(path)
		}
		return nil, fmt.Errorf("%s in %s could not be put right: free some disk space, and then land it again or run "+
			"`git -C %s checkout HEAD -- %s`", text.Some(tracked), c.Top, text.Quote(c.Top), strings.Join(quoted, " "))
	}
	return damaged, nil
}

func (m *marker) halfWritten(ctx context.Context, c git.Checkout, path string) bool {
	file := filepath.Join(c.Top, path)
	if !files.Exists(file) {
		return true
	}
	have, err := os.Readlink(file)
	if err != nil {
		data, err := os.ReadFile(file)
		if err != nil {
			return false
		}
		have = string(data)
	}
	return slices.ContainsFunc([]string{m.To, m.From}, func(commit string) bool {
		whole, err := git.Dir(c.Top).Read(ctx, "cat-file", "--filters", commit+":"+path)
		return err == nil && strings.HasPrefix(whole+"\n", have)
	})
}

func gitRunsIn(ctx context.Context, top string) bool {
	inside, _ := proc.Inside(ctx, top)
	return slices.ContainsFunc(inside, func(p proc.Process) bool { return p.Name == "git" && p.Dir == top })
}

// awaitGit lets a git that has outlived a killed landing come to its end.
func awaitGit(ctx context.Context, top string) {
	const patience = 30 * time.Second
	proc.Until(ctx, patience, func() bool { return !gitRunsIn(ctx, top) })
}
