package handoff

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
)

// Found is a handoff in a listing. Its Text and Sections are dropped: Read has them.
type Found struct {
	Handoff
	Modified time.Time // the file's own time
	Written  time.Time // the last commit's time for a committed, unchanged file, else Modified
	Root     string
	Earlier  bool // a memory record that is not its agent's latest

	copied bool // a link, or a latest.md
}

// Finder lists handoffs, and reads again only the files that have changed. Its zero value is ready, for one goroutine.
type Finder struct {
	roots      map[string]*listing
	startRoot  string   // the worktree that the user stands in
	subfolders []string // from below that root down to where the user stands
}

// StartIn names the folder that the user stands in. A scan of its worktree then also searches that folder, and those
// between it and the root, as it searches the root.
func (f *Finder) StartIn(dir string) {
	f.startRoot, f.subfolders = "", nil
	checkout, ok := git.Locate(dir)
	resolved, err := filepath.EvalSymlinks(dir)
	if !ok || err != nil {
		return
	}
	f.startRoot = checkout.Top
	for ; len(resolved) > len(checkout.Top); resolved = filepath.Dir(resolved) {
		f.subfolders = append(f.subfolders, resolved)
	}
	slices.Reverse(f.subfolders)
}

// listing is what the last scan of a root knew.
type listing struct {
	files      map[string]*entry
	index      map[Record]string
	indexStamp filestamp.Stamp
	history    history
}

type entry struct {
	stamp   filestamp.Stamp
	denied  bool // its permissions kept it from being read, and a change of those does not show in the stamp
	blobs   blobIDs
	handoff Handoff
}

// Scan lists the handoffs under one worktree or plain folder, and the folders in which a change could alter the list.
// Globs are further patterns from the root. A scan that finds nothing changed opens no handoff and starts no process.
func (f *Finder) Scan(ctx context.Context, root string, globs []string) (found []Found, watch []string) {
	root = filepath.Clean(root)
	if f.roots == nil {
		f.roots = map[string]*listing{}
	}
	l := cmp.Or(f.roots[root], &listing{})
	f.roots[root] = l
	var subfolders []string
	if root == f.startRoot {
		subfolders = f.subfolders
	}
	candidates, watch := find(root, subfolders, globs)
	if len(watch) == 0 {
		delete(f.roots, root)
	}

	entries := make([]*entry, len(candidates))
	for i, c := range candidates {
		now := filestamp.Of(c.path)
		entries[i] = l.files[c.path]
		if entries[i] == nil || entries[i].stamp != now || entries[i].denied {
			entries[i] = &entry{stamp: now}
		}
	}
	var history sync.WaitGroup
	history.Go(func() { l.history.refresh(ctx, root, candidates) })
	loadAll(ctx, candidates, entries)
	history.Wait()
	if now := filestamp.Of(filepath.Join(root, IndexFile)); now != l.indexStamp {
		l.index, l.indexStamp = ReadIndex(root), now
	}

	l.files, found = make(map[string]*entry, len(candidates)), make([]Found, 0, len(candidates))
	for i, c := range candidates {
		e := entries[i]
		if e.handoff.Path == "" {
			continue // the scan was cancelled
		}
		l.files[c.path] = e
		if c.purpose == onlyPlan && e.handoff.Format != PlanFormat {
			continue
		}
		one := Found{Handoff: e.handoff, Root: root, copied: c.link || strings.EqualFold(stem(c.path), "latest")}
		if e.stamp.Exists() {
			one.Modified = e.stamp.Time()
		}
		one.Written = cmp.Or(l.history.committed(c.path, e.blobs), one.Modified)
		if one.Format == Memory {
			one.takeIndexTitle(l.index)
		}
		found = append(found, one)
	}
	markEarlier(found)
	return found, watch
}

// loadAll reads the entries that are still empty, on every core.
func loadAll(ctx context.Context, candidates []match, entries []*entry) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(entries)) && ctx.Err() == nil; i = next.Add(1) - 1 {
				if e := entries[i]; e.handoff.Path == "" {
					data, err := ReadFile(candidates[i].path)
					e.handoff, e.blobs = loaded(candidates[i].path, data, err), blobIDsOf(data)
					e.denied = errors.Is(err, fs.ErrPermission)
					e.handoff.CheckPlanFile()
					e.handoff.dropText()
				}
			}
		})
	}
	workers.Wait()
}

// dropText also copies the strings that would keep the text in memory by being part of it.
func (h *Handoff) dropText() {
	h.Text, h.Sections, h.planFile = "", nil, field{}
	for _, s := range []*string{&h.Title, &h.NextAction, &h.Branch, &h.Worktree, &h.Model, &h.Agent} {
		*s = strings.Clone(*s)
	}
	for i, path := range h.Scope.Paths {
		h.Scope.Paths[i] = strings.Clone(path)
	}
}

func markEarlier(found []Found) {
	latest := map[string]int{}
	for i := range found {
		if f := &found[i]; f.Format == Memory {
			latest[f.Agent] = max(latest[f.Agent], f.Sequence)
		}
	}
	for i := range found {
		f := &found[i]
		f.Earlier = f.Format == Memory && f.Sequence < latest[f.Agent]
	}
}

// Distinct lists equal content once, the newest first. Of equals it keeps the first that is not a link or a latest.md.
func Distinct(all []Found) []Found {
	distinct := make([]Found, 0, len(all))
	at := make(map[string]int, len(all))
	for _, f := range all {
		key := cmp.Or(f.Digest, f.Path)
		i, seen := at[key]
		if !seen {
			at[key], distinct = len(distinct), append(distinct, f)
		} else if distinct[i].copied && !f.copied {
			distinct[i] = f
		}
	}
	slices.SortFunc(distinct, func(a, b Found) int {
		return cmp.Or(b.Written.Compare(a.Written), strings.Compare(b.Path, a.Path))
	})
	return distinct
}
