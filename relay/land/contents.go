package land

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"handoff-tui/internal/config"
	"handoff-tui/internal/handoff"
	"handoff-tui/monitor"
)

const hasSubmodule = "%s has the submodule %s, whose commits may exist nowhere else: check that, and remove the worktree with git"

// object holds the teardown back if there are paths. The sentence takes the worktree and the paths.
func (t *teardown) object(paths []string, sentence string) {
	if len(paths) > 0 {
		t.obstacles = nonEmpty(append(t.obstacles, say(sentence, t.worktree, monitor.Some(paths)))...)
	}
}

// search looks in the worktree for what its removal would cost although git calls it clean.
func (t *teardown) search(ctx context.Context) error {
	if within(resolve(t.cfg.Dir), t.tree) {
		t.obstacles = append(t.obstacles, say("you are in %s: run `handoff-tui cleanup %s` from outside it", t.tree, t.row.ID))
	}
	submodules, unwatched, err := t.repo.Unseen(ctx)
	if err != nil {
		return err
	}
	t.object(submodules, hasSubmodule)
	t.object(unwatched, "in %s git is told to overlook changes to %s: undo that with `git update-index --no-assume-unchanged` or `--no-skip-worktree`")
	t.object(t.nested(), "%s holds another repository, %s: move or remove that")
	t.object(t.findHandoffs(ctx), "a handoff that is to be launched in %s waits there, %s: launch or dismiss it")
	return ctx.Err()
}

// nested lists the repositories and worktrees that lie in ignored folders.
func (t *teardown) nested() []string {
	var found []string
	for _, ignored := range t.ignored {
		if !strings.HasSuffix(ignored, "/") {
			continue
		}
		_ = fs.WalkDir(os.DirFS(t.tree), path.Clean(ignored), func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.Name() != ".git" {
				return nil
			}
			found = append(found, path.Dir(name))
			return fs.SkipAll
		})
	}
	return found
}

// lost lists the ignored files that go with the worktree, but for our own and the handoffs that are kept.
func (t *teardown) lost() []string {
	if t.worktree == "" {
		return nil
	}
	spared := []string{handoff.PrivateDir}
	for _, h := range t.handoffs {
		spared = append(spared, strings.TrimPrefix(h.from, t.tree+"/"))
	}
	var lost []string
	var add func(name string)
	add = func(name string) {
		switch {
		case slices.ContainsFunc(spared, func(s string) bool { return within(name, s) }):
		case strings.HasSuffix(name, "/") && slices.ContainsFunc(spared, func(s string) bool { return within(s, name) }):
			entries, _ := os.ReadDir(filepath.Join(t.tree, name))
			for _, entry := range entries {
				if entry.IsDir() {
					add(name + entry.Name() + "/")
				} else {
					add(name + entry.Name())
				}
			}
		default:
			lost = append(lost, name)
		}
	}
	for _, name := range t.ignored {
		add(name)
	}
	return lost
}

// keepsake is a handoff that moves from the worktree to the main checkout.
type keepsake struct{ from, to string }

func (k keepsake) String() string {
	return say("Keep the handoff that is not launched yet as %s", k.to)
}

// findHandoffs notes the waiting handoffs that git ignores: the others land with the branch or count as uncommitted. It
// returns those that name this worktree, and so could not be launched without it.
func (t *teardown) findHandoffs(ctx context.Context) (tied []string) {
	settings, _ := config.LoadRepo(string(t.git))
	found, _ := new(handoff.Finder).Scan(ctx, t.tree, settings.Handoffs)
	chains := t.snapshot.Chains()
	for _, f := range found {
		name := strings.TrimPrefix(f.Path, t.tree+"/")
		ignored := slices.ContainsFunc(t.ignored, func(ignored string) bool { return within(name, ignored) })
		if !ignored || chains.LaunchedAs(f.Digest) != "" || t.snapshot.Ledger.Dismissed[f.Digest] {
			continue
		}
		if f.Worktree != "" && within(resolve(f.Worktree), t.tree) && !f.Earlier {
			tied = append(tied, name)
			continue
		}
		k := keepsake{f.Path, filepath.Join(string(t.git), name)}
		if k.taken() {
			const distinct = 8
			k.to = filepath.Join(string(t.git), ".claude", "handoffs", f.Digest[:min(len(f.Digest), distinct)]+"-"+path.Base(name))
		}
		t.handoffs = append(t.handoffs, k)
	}
	return tied
}

// taken reports whether something else lies at the new place.
func (k keepsake) taken() bool {
	if _, err := os.Lstat(k.to); errors.Is(err, fs.ErrNotExist) {
		return false
	}
	there, err := os.ReadFile(k.to)
	here, _ := os.ReadFile(k.from)
	return err != nil || !bytes.Equal(here, there)
}

func (k keepsake) keep() error {
	data, err := os.ReadFile(k.from)
	if err != nil {
		return err
	}
	if k.taken() {
		return errors.New(say("the handoff %s cannot be kept, since %s exists: move one of them", k.from, k.to))
	}
	if err := os.MkdirAll(filepath.Dir(k.to), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(k.to, data, 0o600, renameio.WithTempDir(filepath.Dir(k.to)))
}
