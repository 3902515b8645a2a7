package monitor

import (
	"cmp"
	"maps"
	"path/filepath"
	"strings"

	"handoff-tui/internal/claude"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
)

// Workspace is where a row works, as far as that can be told without git.
type Workspace struct {
	Dir      string
	Checkout git.Checkout // of Dir, or of its repository when Dir is gone; zero outside a repository
	Gone     bool         // its worktree no longer exists
	Own      bool         // the branch and the uncommitted files there are its work, not everybody's
	Branch   string       // the branch that it was given

	Named    ledger.Source // the handoff that the prompt of another tool's launch names
	NamedHop int
}

// Worktree is the root of the working tree that holds its work, or "".
func (s *Workspace) Worktree() string {
	if s.Gone || !s.Own {
		return ""
	}
	return s.Checkout.Top
}

// Repo is the repository's name, or "".
func (s *Workspace) Repo() string {
	if s.Checkout.Top == "" {
		return ""
	}
	return filepath.Base(s.Checkout.Main())
}

func (s *Workspace) equal(other *Workspace) bool {
	return s.Dir == other.Dir && s.Checkout == other.Checkout && s.Gone == other.Gone && s.Own == other.Own &&
		s.Branch == other.Branch &&
		s.Named.Digest == other.Named.Digest
}

// locator remembers which checkout a folder is in.
type locator map[string]git.Checkout

func (l locator) locate(dir string) git.Checkout {
	c, known := l[dir]
	if !known {
		c, _ = git.Locate(dir)
		l[dir] = c
	}
	return c
}

// doubt forgets a site in which git has failed: its worktree or its whole repository may have been deleted by hand.
func (l locator) doubt(site *Workspace) {
	delete(l, site.Dir)
	if common := site.Checkout.Common; !filestamp.Of(common).Exists() {
		maps.DeleteFunc(l, func(_ string, c git.Checkout) bool { return c.Common == common })
	}
}

// outdates reports whether a site's folder may be in another checkout by now.
func (l locator) outdates(site *Workspace) bool {
	c, known := l[site.Dir]
	return !known || !site.Gone && c != site.Checkout || site.Gone && c.Linked()
}

func (l locator) site(s *claude.Session, record *ledger.Record) Workspace {
	var site Workspace
	var place ledger.Location
	if record != nil {
		place = record.Location
	}
	launched, isolated := place.Dir, place.MadeWorktree
	site.Dir, site.Branch = place.Dir, place.Branch
	if s != nil {
		launched = cmp.Or(launched, s.LaunchDir)
		if site.Dir = cmp.Or(s.WorktreePath, place.Dir, s.Dir, s.LaunchDir); s.WorktreePath != "" {
			site.Branch, isolated = s.WorktreeBranch, true
		}
	}
	site.Checkout = l.locate(site.Dir)
	if site.Checkout.MainLost() {
		git.Locate(cmp.Or(place.Repo, launched)) // meeting the main checkout is the only way to learn of it
	}
	tornDown := record != nil && record.TornDown // a later launch may have taken the same folder
	emptied := isolated && !site.Checkout.Linked()
	if tornDown || emptied || site.Checkout.Top == "" {
		site.Checkout = l.locate(cmp.Or(place.Repo, launched))
		site.Gone, site.Own = true, site.Branch != "" && site.Checkout.Top != ""
	} else {
		site.Own = site.Checkout.Linked() || place.Repo != ""
	}
	if s != nil && record == nil {
		site.name(s)
	}
	return site
}

// name links a session to the first handoff file that its prompt names.
func (s *Workspace) name(session *claude.Session) {
	lower := strings.ToLower(session.Intent)
	if !namesHandoff(lower) {
		return
	}
	for word := range strings.FieldsFuncSeq(session.Intent, func(r rune) bool { return strings.ContainsRune(" \t\n\"'`()<>,;@", r) }) {
		path := strings.TrimRight(word, ".:")
		if !namesHandoff(strings.ToLower(path)) || filepath.Ext(path) == "" {
			continue
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(session.LaunchDir, path)
		}
		stamp := filestamp.Of(path)
		if !stamp.Exists() {
			continue
		}
		s.Named, s.NamedHop = ledger.Source{Path: path}, 1
		// A file written since is no longer what the session was given.
		if !stamp.Time().After(session.Created) {
			h := handoff.Read(path)
			s.Named, s.NamedHop = SourceOf(h), h.Hop+1
		}
		return
	}
}

func namesHandoff(lower string) bool {
	for _, word := range []string{"handoff", "handover", "whats-next", "continue-here"} {
		if strings.Contains(lower, word) {
			return true
		}
	}
	return false
}

// SourceOf is what the ledger keeps of a handoff beside its text.
func SourceOf(h handoff.Handoff) ledger.Source {
	return ledger.Source{
		Path:       h.Path,
		Digest:     h.Digest,
		Format:     h.Format,
		Title:      h.Title,
		NextAction: h.NextAction,
		Scope:      h.Scope,
	}
}
