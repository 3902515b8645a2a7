package land

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/text"
)

// An ignored file or folder beyond one of these is not kept: it is far more likely a build's than a person's.
const (
	bulkyBytes = 50 << 20
	bulkyFiles = 5000
)

// agentFolder is never bulky as a whole, since drafts and handoffs lie in it.
const agentFolder = ".claude"

// Bulky is an ignored file or folder that is too large to keep.
type Bulky struct {
	Path  string // a folder ends in a slash
	Bytes int64
	Files int

	written time.Time // its newest file
}

func (b Bulky) String() string {
	if strings.HasSuffix(b.Path, "/") {
		return text.Safef("%s (%s in %s)", b.Path, text.Size(b.Bytes), text.Count(b.Files, "file"))
	}
	return text.Safef("%s (%s)", b.Path, text.Size(b.Bytes))
}

// contents is what a worktree holds beyond its commit.
type contents struct {
	uncommitted []string
	listed      []string // all that git lists as ignored
	ignored     []string // to keep; a folder ends in a slash
	toCopy      []string // the files in those
	bulky       []Bulky
	nested      []string // other repositories
	handoffs    []savedHandoff
}

// search looks in the worktree for all that its removal would cost.
func (t *teardown) search(ctx context.Context) error {
	t.uncommitted = slices.Concat(t.row.Branch.Carried, t.row.Branch.Dirty)
	var ignored, unwatched []string
	checkouts := []string{""}
	for i := 0; i < len(checkouts); i++ {
		prefix := checkouts[i]
		c := git.Checkout{Top: filepath.Join(t.tree, prefix)}
		found, err := c.Ignored(ctx)
		if err != nil {
			return err
		}
		submodules, hidden, err := c.Unseen(ctx)
		if err != nil {
			return err
		}
		ignored, unwatched = append(ignored, prefixed(prefix, found)...), append(unwatched, prefixed(prefix, hidden)...)
		for _, module := range prefixed(prefix, submodules) {
			if info, err := os.Lstat(filepath.Join(t.tree, module, ".git")); err != nil || info.IsDir() {
				t.nested = append(t.nested, module) // git does not hold its repository, or it has none
			} else {
				checkouts = append(checkouts, module+"/")
			}
		}
	}
	if t.discard {
		t.uncommitted = append(t.uncommitted, unwatched...)
	} else {
		t.object(unwatched, "has git overlook changes to",
			"undo that with `git update-index --no-assume-unchanged` or `--no-skip-worktree`")
	}
	for _, name := range t.uncommitted {
		if files.Exists(filepath.Join(t.tree, name, ".git")) {
			t.nested = append(t.nested, name)
		}
	}
	t.listed = ignored
	for _, name := range ignored {
		if err := t.weigh(name); err != nil {
			return err
		}
	}
	t.object(t.nested, "holds another repository, or changes in one:", "move, commit or remove that")
	t.object(t.findHandoffs(ctx, ignored), "is declared by a handoff that waits there,", "launch or dismiss it")
	return ctx.Err()
}

func prefixed(prefix string, paths []string) []string {
	for i := range paths {
		paths[i] = prefix + paths[i]
	}
	return paths
}

// weigh sorts an ignored file or folder into what is kept and what is bulky. A large file does not make the rest of its
// folder bulky.
func (t *teardown) weigh(name string) error {
	isFolder := strings.HasSuffix(name, "/")
	if isFolder && name == agentFolder+"/" {
		entries, err := os.ReadDir(filepath.Join(t.tree, name))
		for _, entry := range entries {
			child := name + entry.Name()
			if entry.IsDir() {
				child += "/"
			}
			if err := t.weigh(child); err != nil {
				return err
			}
		}
		return err
	}
	whole := Bulky{Path: name}
	var small []string
	var smallBytes int64
	var large []Bulky
	err := filepath.WalkDir(filepath.Join(t.tree, name), func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		file = strings.TrimPrefix(file, t.tree+"/")
		if entry.Name() == ".git" {
			t.nested = append(t.nested, path.Dir(file))
			return fs.SkipAll
		}
		info, err := entry.Info()
		if err != nil || entry.IsDir() {
			return err
		}
		whole.Bytes, whole.Files = whole.Bytes+info.Size(), whole.Files+1
		if info.ModTime().After(whole.written) {
			whole.written = info.ModTime()
		}
		if info.Size() > bulkyBytes {
			large = append(large, Bulky{Path: file, Bytes: info.Size(), Files: 1, written: info.ModTime()})
		} else {
			small, smallBytes = append(small, file), smallBytes+info.Size()
		}
		return nil
	})
	if smallBytes > bulkyBytes || len(small) > bulkyFiles {
		t.bulky = append(t.bulky, whole)
		return err
	}
	t.bulky, t.toCopy = append(t.bulky, large...), append(t.toCopy, small...)
	if len(small) > 0 {
		t.ignored = append(t.ignored, name)
	}
	return err
}
