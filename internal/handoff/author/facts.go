// Package author writes handoffs and reads memory records back as a briefing.
//
// What it saves passes the checks that a relay makes, and what fails them is kept as a draft. A file appears whole or
// not at all, and never replaces another, however many writers run at once.
package author

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
)

// Facts is what a handoff can say without asking its writer. Outside a repository, what git would tell is empty.
type Facts struct {
	Now         time.Time
	Root        string // the worktree, or a plain folder
	Main        string // the main worktree, which holds the memory records
	Project     string
	MemClass    string
	Agent       string
	Branch      string // "" when HEAD is detached
	Hop         int
	Sequence    int // that the agent's next record will have, unless another writer comes first
	SHA         string
	PreviousSHA string
	Changed     []string // since PreviousSHA, committed or not
}

// Gather collects the facts about a folder. Base is the base branch's ref, or "".
func Gather(ctx context.Context, dir, base string, hop int) (Facts, error) {
	f, err := locate(ctx, dir)
	if err != nil {
		return Facts{}, err
	}
	f.Hop, f.Project = hop, ansi.Line(filepath.Base(f.Main))
	f.MemClass = cmp.Or(memClass(f.Root), memClass(f.Main), "operational")
	last := store(f.Main).last(f.Agent)
	f.Sequence, f.PreviousSHA = last.number+1, last.Field("sha")
	if f.SHA != "" {
		repo := git.Dir(f.Root)
		since, err := lastCommon(ctx, repo, f.PreviousSHA, base)
		if err != nil {
			return Facts{}, err
		}
		f.PreviousSHA = cmp.Or(f.PreviousSHA, since)
		committed, err := repo.Changed(ctx, cmp.Or(since, f.SHA), f.SHA)
		if err != nil {
			return Facts{}, err
		}
		f.Changed = append(f.Changed, committed...)
	}
	f.Changed = slices.DeleteFunc(f.Changed, func(path string) bool {
		return strings.HasPrefix(path, handoff.MemoryDir+"/") || strings.HasPrefix(path, runtimeDir)
	})
	slices.Sort(f.Changed)
	f.Changed = slices.Compact(f.Changed)
	return f, nil
}

// locate finds where a folder is and who works there, and lists what is uncommitted.
func locate(ctx context.Context, dir string) (Facts, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Facts{}, err
	}
	f := Facts{Now: time.Now().UTC(), Root: dir, Main: dir}
	if checkout, ok := git.Locate(dir); ok {
		status, err := git.Dir(checkout.Top).Status(ctx)
		if err != nil {
			return Facts{}, err
		}
		f.Root, f.Main = checkout.Top, checkout.Main()
		f.Branch, f.SHA, f.Changed = status.Branch, status.Head, status.Dirty
	}
	if f.Root != f.Main {
		f.Agent = filepath.Base(f.Root)
	}
	f.Agent = cmp.Or(ansi.Line(cmp.Or(f.Agent, f.Branch)), "agent-"+strconv.FormatInt(f.Now.Unix(), 10))
	return f, nil
}

// lastCommon is the previous commit while HEAD still descends from it, else where HEAD left the base, else "".
func lastCommon(ctx context.Context, repo git.Dir, previous, base string) (string, error) {
	if id, err := reachable(ctx, repo, previous, "HEAD"); id != "" || err != nil {
		return id, err
	}
	tip, err := repo.Commit(ctx, base)
	if tip == "" {
		return "", err
	}
	fork, _ := repo.Read(ctx, "merge-base", tip, "HEAD") // unrelated histories have none
	return fork, nil
}

// reachable resolves a commit that a record names, or gives "" if it is gone from the tip's history.
func reachable(ctx context.Context, repo git.Dir, sha, tip string) (string, error) {
	if sha == "" || strings.Trim(sha, "0123456789abcdef") != "" {
		return "", nil
	}
	id, err := repo.Commit(ctx, sha)
	if id == "" {
		return "", err
	}
	if ok, err := repo.IsAncestor(ctx, id, tip); !ok {
		return "", err
	}
	return id, nil
}

func memClass(root string) string {
	data, _ := handoff.ReadFile(filepath.Join(root, runtimeDir, "active-mem-class"))
	return ansi.Line(handoff.Decode(data))
}
