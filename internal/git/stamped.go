package git

import (
	"context"
	"encoding/binary"
	"errors"
	"hash/fnv"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"handoff-tui/internal/files"
	"handoff-tui/internal/filestamp"
)

// mostStampedIndex is the size of the index at about 10,000 files. In larger trees git's own aids are quicker.
const mostStampedIndex = 1 << 20

// StampedStatus is a Status with the stamp of all the files that it rests on. Taking that stamp again is several times
// quicker than `git status`, since it starts no process and lists no folder. The zero value never holds.
type StampedStatus struct {
	Status
	Stamp uint64
	Paths string `json:"-"` // each ends in NUL; those in the worktree are given from its root
}

// Holds reports whether git would give the same status now, if the branch is still at Head.
func (s StampedStatus) Holds(c Checkout) bool {
	if s.Paths == "" {
		return false
	}
	stamp, _, err := c.stampOf(s.Paths)
	return err == nil && stamp == s.Stamp
}

// StampedStatus is Status for a linked worktree in which nothing is going on. It gives no stamp for one that is large,
// holds another repository, or has just changed.
func (c Checkout) StampedStatus(ctx context.Context) (StampedStatus, error) {
	dir := Dir(c.Top)
	large := filestamp.Of(filepath.Join(c.GitDir, "index")).Size > mostStampedIndex
	if !c.Linked() || large || exists(c.Top, ".gitmodules") {
		status, err := dir.Status(ctx)
		return StampedStatus{Status: status}, err
	}
	began, settings := time.Now(), c.statusSettings()
	status, ignored, err := dir.status(ctx, []string{"--ignored=matching"}, nil)
	if err != nil {
		return StampedStatus{}, err
	}
	inTree, err := c.watchedPaths(ignored)
	if err != nil {
		return StampedStatus{Status: status}, nil
	}
	rules, rulesErr := c.ruleFiles(ctx)
	paths := strings.Join(append(rules, inTree...), "\x00") + "\x00"
	stamp, newest, stampErr := c.stampOf(paths)
	stoodStill := newest.Before(began) && filestamp.Settled(newest, began) && settings == c.statusSettings()
	if !stoodStill || errors.Join(rulesErr, stampErr) != nil {
		return StampedStatus{Status: status}, nil
	}
	return StampedStatus{status, stamp, paths}, nil
}

var errNotStamped = errors.New("the worktree is too large, or holds another repository")

// watchedPaths lists the files and folders of a worktree that are not ignored. A new file shows in its folder's date.
func (c Checkout) watchedPaths(ignored map[string]bool) (paths []string, err error) {
	const mostPaths = 20_000
	err = fs.WalkDir(os.DirFS(c.Top), ".", func(path string, entry fs.DirEntry, err error) error {
		nested := err == nil && entry.Name() == ".git" && path != ".git"
		if err != nil || nested || len(paths) == mostPaths {
			return errors.Join(err, errNotStamped)
		}
		if ignored[path+"/"] {
			return fs.SkipDir
		}
		if holdsRules := strings.HasPrefix(entry.Name(), ".git"); holdsRules || !ignored[path] {
			paths = append(paths, path)
		}
		return nil
	})
	return paths, err
}

// ruleFiles lists the files outside a worktree that bear on its status, whether or not they exist yet. The repository's
// own config is left to statusSettings.
func (c Checkout) ruleFiles(ctx context.Context) ([]string, error) {
	dir, userConfig := Dir(c.Top), userConfigDir()
	paths := []string{
		c.GitDir, // git replaces the index and HEAD by renaming
		filepath.Join(c.GitDir, "reftable"),
		filepath.Join(c.GitDir, "info", "sparse-checkout"),
		filepath.Join(c.Common, "info", "exclude"),
		filepath.Join(c.Common, "info", "attributes"),
		filepath.Join(os.Getenv("HOME"), ".gitconfig"),
		filepath.Join(userConfig, "config"),
		filepath.Join(userConfig, "attributes"),
		dir.globalExcludesFile(ctx),
	}
	out, err := dir.Read(ctx, "config", "--list", "--show-origin", "--name-only", "-z")
	for _, field := range Fields(out) {
		path, isFile := strings.CutPrefix(field, "file:")
		if isFile && path != paths[len(paths)-1] && files.Resolve(path) != filepath.Join(c.Common, "config") {
			paths = append(paths, path)
		}
	}
	return paths, err
}

// statusSettings is the repository's config without the sections that change with each launch and push, and do not bear
// on this worktree's status.
func (c Checkout) statusSettings() string {
	config, _ := files.Read(filepath.Join(c.Common, "config"))
	var kept strings.Builder
	bears := true
	for line := range strings.Lines(string(config)) {
		if strings.HasPrefix(strings.TrimSpace(line), "[") {
			ofAWorktree := strings.HasPrefix(line, `[includeIf "`+ownCondition)
			ofAnother := ofAWorktree && !strings.HasSuffix(line, "/"+filepath.Base(c.GitDir)+"\"]\n")
			bears = !ofAnother && !strings.HasPrefix(line, "[branch ")
		}
		if bears {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// stampOf sums up some files, and says when the last of them changed. It goes by the time of a file's last change of
// any kind, which no program can set back. A link counts as itself in the worktree, and as its target outside.
func (c Checkout) stampOf(paths string) (stamp uint64, newest time.Time, err error) {
	top, err := os.Open(c.Top)
	if err != nil {
		return 0, newest, err
	}
	defer top.Close()
	sum, descriptor := fnv.New64a(), int(top.Fd())
	_, _ = io.WriteString(sum, c.statusSettings())
	var words []byte
	var latest int64
	for path := range strings.SplitSeq(strings.TrimSuffix(paths, "\x00"), "\x00") {
		flags := unix.AT_SYMLINK_NOFOLLOW
		if filepath.IsAbs(path) {
			flags = 0
		}
		var s unix.Stat_t
		_ = unix.Fstatat(descriptor, path, &s, flags) // one that is missing counts as zeros
		words = words[:0]
		for _, word := range []int64{s.Ctim.Nano(), s.Mtim.Nano(), s.Size, int64(s.Ino)} {
			words = binary.LittleEndian.AppendUint64(words, uint64(word))
		}
		_, _ = sum.Write(words)
		latest = max(latest, s.Ctim.Nano())
	}
	return sum.Sum64(), time.Unix(0, latest), nil
}
