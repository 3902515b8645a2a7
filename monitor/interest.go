package monitor

import (
	"path/filepath"
	"slices"
	"time"

	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
)

// Interest says which rows a reading needs. With any row it gets all that share its chain, plan, folder or branch. It
// also gets the session that runs this process, and each row that is neither live nor at rest. The zero value needs no
// other.
type Interest struct {
	Rows      []string // as Snapshot.Find takes them
	Folders   []string // the root of a worktree, or a folder outside any repository
	Worktrees []string // by the name of the folder
	Branches  []string
	Digests   []string // of the handoffs that they were launched from

	AllLive bool
	LiveIn  []git.Checkout // the live sessions of these repositories

	// The sessions of this repository that are live, or have been active since that time.
	Repo  git.Checkout
	Since time.Time

	glance bool // takes the index's word that the files of other rows are unchanged
}

// About is the options for a reading that needs only some rows, and no branch.
func About(queries ...string) Options { return Options{Only: &Interest{Rows: queries}} }

// Again is About for an action that has read a row, and now follows what its session does. It can miss that an older
// row has come to share the row's folder or branch, so whatever changes those needs About.
func Again(id string) Options { return Options{Only: &Interest{Rows: []string{id}, glance: true}} }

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
	standing      standing
}

// standing says which readings need a row that is not tied to their interest.
type standing uint64

const (
	unsettled standing = iota // all of them
	running                   // those that ask for live sessions
	atRest                    // none, since nothing will happen to it unless one of its files changes
)

func tiesOf(r *Row) ties {
	t := ties{standing: atRest}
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
		if r.Verdict != Failed {
			t.labels = append(t.labels, w.Named.Digest)
		}
	}
	t.standing = min(t.standing, standingOf(r))
	return t
}

func standingOf(r *Row) standing {
	s := r.Session
	inDoubt := s != nil && (s.CutOff || s.Unconfirmed || s.Err != nil)
	goesOn := slices.Contains([]Verdict{Working, Paused, Orphaned}, r.Verdict) && !r.isPlan()
	atLimit := !r.LimitLifts().IsZero() // whether it is paused depends on who reads it
	switch {
	case inDoubt, r.HandingOff():
		return unsettled
	case r.Live():
		return running
	case r.Busy(), goesOn, atLimit:
		return unsettled
	}
	return atRest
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
	if r.Started && !openPlan && !r.Follows() && len(r.BySetup) == 0 {
		t.standing = atRest
	}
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
