package monitor

import (
	"path/filepath"
	"slices"
	"time"

	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
)

// Interest says which of the rows at rest a reading needs. It also gets every row that is not at rest, and with any row
// all that share its chain, plan, folder or branch. The zero value needs none.
type Interest struct {
	Rows      []string // as Snapshot.Find takes them
	Folders   []string // the root of a worktree, or a folder outside any repository
	Worktrees []string // by the name of the folder
	Branches  []string
	Digests   []string // of the handoffs that they were launched from

	// The sessions of this repository that have been active since that time.
	Repo  git.Checkout
	Since time.Time
}

// About is the options for a reading that needs only some rows, and no branch.
func About(queries ...string) Options { return Options{Only: &Interest{Rows: queries}} }

// Covers reports whether the snapshot has all the rows of an interest.
func (s *Snapshot) Covers(i Interest) bool {
	return !slices.ContainsFunc(s.leftOut, i.matcher())
}

// LeftOut reports whether a row or a record that the snapshot lacks has this name, or a handoff with this digest.
func (s *Snapshot) LeftOut(label string) bool {
	wanted := hashed(label)
	return slices.ContainsFunc(s.leftOut, func(e *indexEntry) bool { return slices.Contains(e.labels, wanted) })
}

// ties is what the index keeps of a row. Rows with a link in common are read together. A label only finds one.
type ties struct {
	links, labels []string
	atRest        bool // nothing will happen to it unless somebody names it, or one of its files changes
}

func tiesOf(r *Row) ties {
	t := ties{atRest: true}
	if r.Record != nil {
		t = tiesOfRecord(r.Record)
	}
	w := r.Workspace
	t.links = append(t.links, r.ID, w.Worktree())
	if w.Own {
		t.links = append(t.links, w.Dir, branchLink(w.Branch))
	}
	if s := r.Session; s != nil {
		t.links = append(t.links, s.Conversation)
		t.labels = append(t.labels, r.Name, repoLabel(w.Checkout), worktreeLabel(filepath.Base(w.Worktree())))
		t.atRest = t.atRest && !r.Live() && !r.Busy() && !s.CutOff && !s.Unconfirmed && s.Err == nil
		if r.Verdict != Failed {
			t.labels = append(t.labels, w.Named.Digest)
		}
	}
	goesOn := slices.Contains([]Verdict{Working, Paused, Orphaned}, r.Verdict) && !r.isPlan()
	atLimit := !r.LimitLifts().IsZero() // whether it is paused depends on who reads it
	t.atRest = t.atRest && !goesOn && !atLimit && !r.HandingOff()
	return t
}

func tiesOfRecord(r *ledger.Record) ties {
	t := ties{
		links:  append([]string{r.Key, r.ID, r.Parent, r.Dir, branchLink(r.Branch)}, r.Supersedes...),
		labels: []string{r.Name, r.Handoff.Digest},
	}
	if r.MadeWorktree && !r.TornDown {
		t.links = append(t.links, files.Resolve(r.Dir))
	}
	if r.Member != nil {
		t.links, t.labels = append(t.links, r.Member.Plan), append(t.labels, r.Member.ID)
	}
	openPlan := r.Plan != nil && !r.TornDown && !r.Cleaned
	// What setup commands have changed bears on every landing in the repository.
	t.atRest = r.Started && !openPlan && !r.Follows() && len(r.BySetup) == 0
	return t
}

// branchLink keeps a branch apart from a row of the same name.
func branchLink(name string) string {
	if name == "" {
		return ""
	}
	return git.Heads + name
}

func worktreeLabel(name string) string { return "worktrees/" + name }

func repoLabel(c git.Checkout) string { return "repository " + c.Common }
