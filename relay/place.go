package relay

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/monitor"
)

const (
	worktreesDir = ".claude/worktrees"
	askTimeout   = 5 * time.Second
)

// site is what has to be made before a successor can start.
type site struct {
	repo        git.Checkout // where it starts, or from where its worktree is cut
	refs        git.Refs
	wanted      string // the handoff's branch
	newWorktree bool
	newBranch   bool
	fetch       bool     // the branch is on the remote alone
	copies      []string // files that go into the worktree, relative to repo.Top
}

// origin is the folder that the launch is made from.
func (l *Launch) origin(o Options, lies git.Checkout) string {
	_, inRepo := git.Locate(l.cfg.Dir)
	switch {
	case o.Cwd != "":
		return l.cfg.Absolute(o.Cwd)
	case o.FromDashboard && l.Handoff.Worktree != "":
		return l.Handoff.Worktree
	case (o.FromDashboard || !inRepo) && lies.Top != "":
		return lies.Top
	}
	return l.cfg.Dir
}

// place applies the three rules for where a successor starts.
func (l *Launch) place(ctx context.Context, o Options, lies git.Checkout, writer *monitor.Row) {
	h, origin := l.Handoff, l.origin(o, lies)
	dir, err := filepath.EvalSymlinks(origin)
	if info, _ := os.Stat(dir); err != nil || !info.IsDir() {
		l.Record.Dir = origin
		l.refuse(h.WorktreeLine, origin+" is not a folder", "create it, correct the handoff's worktree, or give another with --cwd")
		return
	}
	here, inRepo := git.Locate(dir)
	declared, _ := filepath.EvalSymlinks(h.Worktree)
	if h.Worktree != "" && declared != dir {
		if o.Cwd != "" || declared == "" || declared != here.Top {
			l.refuse(h.WorktreeLine, "it declares the worktree "+h.Worktree+", and would be launched in "+dir, "pass --cwd "+Quote(h.Worktree))
		}
		if o.Cwd == "" && declared != "" { // the rest of the dry run is of the launch that the repair leads to
			dir = declared
			here, inRepo = git.Locate(dir)
		}
	}
	if inRepo && lies.Top != "" && lies.Common != here.Common && o.Cwd == "" {
		l.warn("the handoff lies in another repository, "+lies.Main(), "pass --cwd if it is meant for that one")
	}
	switch {
	case !inRepo:
		l.Record.Dir, l.Where = dir, "not in a git repository, so there is no branch to watch"
	case o.Cwd != "":
		l.stay(ctx, dir, "the folder that you gave")
	case h.Worktree != "":
		l.stay(ctx, dir, "the worktree that the handoff declares")
	case here.Linked():
		l.stay(ctx, here.Top, "the linked worktree that it is launched from")
	case o.FromDashboard && writer != nil && writer.Site.Checkout.Linked() && !writer.Site.Gone:
		l.stay(ctx, writer.Site.Worktree(), "the worktree of the session that wrote it")
	default:
		l.cut(ctx, here, h.Branch)
	}
}

func (l *Launch) readRefs(ctx context.Context, c git.Checkout) bool {
	var err error
	l.site.repo, l.Record.Repo = c, c.Main()
	if l.site.refs, err = monitor.ReadRefs(ctx, c, ""); err != nil {
		l.refuse(0, "the repository cannot be read: "+err.Error(), "make `git status` work in "+c.Top)
	}
	return err == nil
}

// stay starts the successor in a folder that exists.
func (l *Launch) stay(ctx context.Context, dir, where string) {
	c, _ := git.Locate(dir)
	if l.Record.Dir, l.Where = dir, where; !l.readRefs(ctx, c) {
		return
	}
	l.Record.Branch = l.site.refs.BranchAt(c.Top)
	l.Record.Start, _ = git.Dir(dir).Commit(ctx, "HEAD")
	if !c.Linked() {
		l.Where += ": the main checkout, which it edits in place"
	}
}

// cut starts the successor in a new worktree.
func (l *Launch) cut(ctx context.Context, here git.Checkout, wanted string) {
	if l.Record.Dir = here.Top; !l.readRefs(ctx, here) {
		return
	}
	dir, refs := git.Dir(here.Top), l.site.refs
	head, _ := dir.Commit(ctx, "HEAD")
	if head == "" {
		l.refuse(0, "the repository has no commit to cut a worktree from", "commit something, or launch in place with --cwd .")
		return
	}
	wanted = refs.Local(wanted)
	if wanted != "" && !dir.ValidBranch(ctx, wanted) {
		l.warn(fmt.Sprintf("%q cannot be a branch, so it is ignored", wanted), "correct it in the handoff")
		wanted = ""
	}
	isBase := wanted == refs.Base || wanted == "main" || wanted == "master" // where its writer stood, whatever the base
	tip := refs.Tip(wanted)
	if wanted != "" && refs.Tips[git.Heads+wanted] == "" {
		tip = cmp.Or(l.askRemote(ctx, wanted), tip)
	}
	atHead := tip == "" || wanted == refs.BranchAt(here.Top)
	l.Record.Start = cmp.Or(tip, head)
	l.Record.Dir, l.Record.Branch = Unused(here, refs, "handoff/", cmp.Or(Slug(l.Record.Name), "successor"))
	if !isBase {
		l.site.wanted = wanted
	}
	if l.site.wanted != "" && refs.Free(wanted) {
		l.Record.Branch = wanted
	}
	l.site.newWorktree, l.site.newBranch = true, refs.Tips[git.Heads+l.Record.Branch] == ""
	l.Record.MadeWorktree, l.Record.MadeBranch = true, refs.Tip(l.Record.Branch) == "" && !l.site.fetch
	if l.Where = "a new worktree, at the tip of " + wanted; atHead {
		l.Where = "a new worktree, at HEAD"
	}
	l.listCopies(ctx, atHead)
}

// askRemote finds the tip of a branch that is only on the remote, which may have moved since it was fetched.
func (l *Launch) askRemote(ctx context.Context, branch string) string {
	if l.site.refs.Remote == "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	said, err := git.Dir(l.site.repo.Top).AskRemote(ctx, l.site.refs.Remote)
	if err != nil {
		l.warn("the branch "+branch+" is not a local one, and the remote cannot be asked for it", "fetch it first, if it exists there")
	}
	l.site.fetch = said.Tips[branch] != ""
	return said.Tips[branch]
}

// Unused gives a worktree's folder and a branch, both named after a slug and both free.
func Unused(c git.Checkout, refs git.Refs, prefix, stem string) (dir, branch string) {
	if refs.Tip(strings.TrimSuffix(prefix, "/")) != "" { // a branch of that name rules out any below it
		prefix = strings.TrimSuffix(prefix, "/") + "-"
	}
	for n, slug := 2, stem; ; n, slug = n+1, fmt.Sprint(stem, "-", n) {
		dir, branch = filepath.Join(c.Main(), worktreesDir, slug), prefix+slug
		registered := filestamp.Of(filepath.Join(c.Common, "worktrees", slug)).Exists()
		if refs.Tip(branch) == "" && !registered && !filestamp.Of(dir).Exists() {
			return dir, branch
		}
	}
}

// nameOf prefers the end of the handoff's branch, which someone has already made short.
func nameOf(h handoff.Handoff) string {
	if name := Slug(path.Base(h.Branch)); name != "" && !slices.Contains(git.CommonBases, h.Branch) {
		return name
	}
	return cmp.Or(Slug(h.Title), Slug(h.NextAction), "successor")
}

// Slug makes a few lower-case words, joined by hyphens, of a title.
func Slug(title string) string {
	const longest = 28
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(title))
	slug := ""
	for word := range strings.FieldsFuncSeq(plain, func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }) {
		if slug != "" && len(slug)+len(word) >= longest {
			break
		}
		if len(title) <= longest && !strings.Contains(title, " ") || !slices.Contains([]string{"a", "an", "the"}, word) {
			slug += "-" + word[:min(len(word), longest)]
		}
	}
	return strings.TrimPrefix(slug, "-")
}
