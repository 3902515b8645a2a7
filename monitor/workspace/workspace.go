// Package workspace says where a session works, as far as that can be told without running git.
package workspace

import (
	"cmp"
	"maps"
	"path/filepath"
	"strings"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
)

// Workspace is where a row works.
type Workspace struct {
	Dir      string
	Checkout git.Checkout // of Dir, or of its repository when Dir is gone; zero outside a repository
	Gone     bool         // its worktree no longer exists
	Missing  bool         // nor does its folder, so that its session cannot be woken
	Own      bool         // the branch and the uncommitted files there are its work, not everybody's
	Branch   string       // the branch that it was given

	Named    ledger.Source // the handoff that the prompt of another tool's launch names
	NamedHop int
}

// Worktree is the root of the working tree that holds its work, or "".
func (w *Workspace) Worktree() string {
	if w.Gone || !w.Own {
		return ""
	}
	return w.Checkout.Top
}

// InMainCheckout reports whether its work lies in the checkout that people share.
func (w *Workspace) InMainCheckout() bool { return w.Worktree() != "" && !w.Checkout.Linked() }

// Repo is the repository's name, or "".
func (w *Workspace) Repo() string {
	if w.Checkout.Top == "" {
		return ""
	}
	return filepath.Base(w.Checkout.Main())
}

// Equal reports whether two workspaces are the same.
func (w *Workspace) Equal(other *Workspace) bool {
	return w.Dir == other.Dir && w.Checkout == other.Checkout && w.Gone == other.Gone && w.Own == other.Own &&
		w.Missing == other.Missing && w.Branch == other.Branch && w.Named.Digest == other.Named.Digest
}

// Locator remembers which checkout a folder is in.
type Locator map[string]git.Checkout

// Locate gives the zero Checkout for a folder outside any repository.
func (l Locator) Locate(dir string) git.Checkout {
	c, _ := l.locate(dir)
	return c
}

// locate also reports whether it has just seen that the folder does not exist.
func (l Locator) locate(dir string) (c git.Checkout, absent bool) {
	c, known := l[dir]
	if known {
		return c, false
	}
	absent = !filestamp.Of(dir).Exists() // most have gone, and one call tells that
	if !absent {
		c, _ = git.Locate(dir)
	}
	l[dir] = c
	return c, absent
}

// Forget drops a workspace in which git has failed: its worktree or its whole repository may have been deleted by hand.
func (l Locator) Forget(w *Workspace) {
	delete(l, w.Dir)
	if common := w.Checkout.Common; !filestamp.Of(common).Exists() {
		maps.DeleteFunc(l, func(_ string, c git.Checkout) bool { return c.Common == common })
	}
}

// ForgetWorktrees drops what may have changed with the worktrees of a repository.
func (l Locator) ForgetWorktrees(common string) {
	maps.DeleteFunc(l, func(_ string, c git.Checkout) bool {
		isWorktree := c.Common == common && c.Linked()
		return isWorktree || c.Top == ""
	})
}

// Outdates reports whether a workspace's folder may be in another checkout by now.
func (l Locator) Outdates(w *Workspace, record *ledger.Record) bool {
	c, known := l[w.Dir]
	switch {
	case record != nil && record.TornDown:
		return false
	case w.Gone:
		return !known || c.Linked()
	}
	return !known || c != w.Checkout
}

// Find puts a workspace together from a session and its record, of which one may be nil.
func (l Locator) Find(s *agent.Session, record *ledger.Record) Workspace {
	var place ledger.Location
	if record != nil {
		place = record.Location
	}
	launched, isolated := place.Dir, place.MadeWorktree
	w := Workspace{Dir: place.Dir, Branch: place.Branch}
	if s != nil {
		launched = cmp.Or(launched, s.LaunchDir)
		w.Dir = cmp.Or(place.Dir, s.Dir, s.LaunchDir)
		if restored := record != nil && record.Restored; s.Worktree != "" && !restored {
			w.Dir, w.Branch = s.Worktree, s.WorktreeBranch
			isolated = true
		}
	}
	tornDown := record != nil && record.TornDown // a later launch may have taken the same folder
	absent := tornDown
	if !tornDown {
		w.Checkout, absent = l.locate(w.Dir)
	}
	if w.Checkout.MainLost() {
		git.Locate(cmp.Or(place.Repo, launched)) // meeting the main checkout is the only way to learn of it
	}
	emptied := isolated && !w.Checkout.Linked()
	if tornDown || emptied || w.Checkout.Top == "" {
		w.Checkout = l.Locate(cmp.Or(place.Repo, launched))
		w.Gone, w.Own = true, w.Branch != "" && w.Checkout.Top != ""
		w.Missing = absent || !filestamp.Of(w.Dir).Exists()
	} else {
		w.Own = w.Checkout.Linked() || place.Repo != ""
	}
	if s != nil && record == nil {
		w.findNamed(s)
	}
	return w
}

// findNamed links a session to the first handoff file that its prompt names.
func (w *Workspace) findNamed(s *agent.Session) {
	separates := func(r rune) bool { return strings.ContainsRune(" \t\n\"'`()<>,;@", r) }
	for word := range strings.FieldsFuncSeq(s.Prompt, separates) {
		path := strings.TrimRight(word, ".:")
		if filepath.Ext(path) == "" || !handoff.IsCandidate(path) {
			continue
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(s.LaunchDir, path)
		}
		stamp := filestamp.Of(path)
		if !stamp.Exists() {
			continue
		}
		w.Named, w.NamedHop = ledger.Source{Path: path}, 1
		// A file written since is no longer what the session was given.
		if !stamp.Time().After(s.Created) {
			h := handoff.Read(path)
			w.Named, w.NamedHop = ledger.SourceOf(h), h.Hop+1
		}
		return
	}
}
