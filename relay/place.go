package relay

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/git"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/text"
	"handoff-tui/monitor"
	"handoff-tui/monitor/branch"
	"handoff-tui/relay/chain"
	"handoff-tui/relay/worktree"
)

const (
	askTimeout   = 5 * time.Second
	branchPrefix = "handoff/"

	outsideRepo = "not in a git repository, so there is no branch to watch"
	givenFolder = "the folder that you gave"
)

// checkoutOf finds the checkout that a handoff lies in. One behind a linked .claude belongs to the checkout that has
// the link, wherever that leads.
func checkoutOf(path string) git.Checkout {
	found, _ := git.Locate(filepath.Dir(path))
	root, _, below := strings.Cut(path, "/.claude/")
	if _, err := os.Readlink(root + "/.claude"); below && err == nil {
		if linking, ok := git.Locate(root); ok && linking.Common != found.Common {
			return linking
		}
	}
	return found
}

// origin is the folder that the launch is made from.
func (l *Launch) origin(o LaunchOptions, handoffCheckout git.Checkout) string {
	_, inRepo := git.Locate(l.cfg.Dir)
	switch {
	case o.Cwd != "":
		return l.cfg.Absolute(o.Cwd)
	case o.FromDashboard && l.Handoff.Worktree != "":
		return l.Handoff.Worktree
	case (o.FromDashboard || !inRepo) && handoffCheckout.Top != "":
		return handoffCheckout.Top
	}
	return l.cfg.Dir
}

// place decides where a successor starts: in a folder that was given or declared, in the linked worktree that it is
// launched from, or else in a new worktree.
func (l *Launch) place(ctx context.Context, o LaunchOptions, handoffCheckout git.Checkout, writer *monitor.Row) {
	h, origin := l.Handoff, l.origin(o, handoffCheckout)
	dir, err := filepath.EvalSymlinks(origin)
	if info, _ := os.Stat(dir); err != nil || !info.IsDir() {
		l.Record.Dir = origin
		l.Refuse(h.WorktreeLine, origin+" is not a folder",
			"create it, correct the handoff's worktree, or give another with --cwd")
		return
	}
	dir = l.checkDeclared(dir, o)
	here, inRepo := git.Locate(dir)
	if inRepo && handoffCheckout.Top != "" && handoffCheckout.Common != here.Common && o.Cwd == "" {
		l.Warnings.Add("the handoff lies in another repository, "+handoffCheckout.Main(),
			"pass --cwd if it is meant for that one")
	}
	switch {
	case !inRepo:
		l.Record.Dir, l.Where = dir, outsideRepo
	case o.Cwd != "":
		l.stay(ctx, dir, givenFolder)
	case h.Worktree != "":
		l.stayUnlessOnBase(ctx, dir, "the worktree that the handoff declares")
	case here.Linked():
		l.stayUnlessOnBase(ctx, here.Top, "the linked worktree that it is launched from")
	case o.FromDashboard && writer != nil && writer.Workspace.Checkout.Linked() && !writer.Workspace.Gone:
		l.stayUnlessOnBase(ctx, writer.Workspace.Worktree(), "the worktree of the session that wrote it")
	default:
		l.cut(ctx, here, h.Branch, "")
	}
}

// checkDeclared refuses a launch outside the worktree that the handoff declares. It returns the folder that the
// repair would lead to, so that the rest of the dry run shows the repaired launch.
func (l *Launch) checkDeclared(dir string, o LaunchOptions) string {
	h := l.Handoff
	declared, _ := filepath.EvalSymlinks(h.Worktree)
	if h.Worktree == "" || declared == dir {
		return dir
	}
	if here, _ := git.Locate(dir); o.Cwd != "" || declared == "" || declared != here.Top {
		l.Refuse(h.WorktreeLine, "it declares the worktree "+h.Worktree+", and would be launched in "+dir,
			"pass --cwd "+text.Quote(h.Worktree))
	}
	if o.Cwd != "" {
		return dir
	}
	return cmp.Or(declared, dir)
}

func (l *Launch) readRefs(ctx context.Context, c git.Checkout) bool {
	var err error
	l.repo, l.Record.Repo = c, c.Main()
	if l.refs, err = branch.ReadRefs(ctx, c); err != nil {
		l.Refusals.Add("the repository cannot be read: "+err.Error(), "make `git status` work in "+c.Top)
	}
	return err == nil
}

// stay starts the successor in a folder that exists.
func (l *Launch) stay(ctx context.Context, dir, where string) {
	c, _ := git.Locate(dir)
	l.Record.Dir, l.Where = dir, where
	if !l.readRefs(ctx, c) {
		return
	}
	l.Record.Branch = l.refs.BranchAt(c.Top)
	l.Record.Start = l.refs.HeadAt(ctx, c.Top)
	if !worktree.HasFiles(c) {
		l.Refusals.Add(dir+" is a bare repository, with no files to work on", "give one of its worktrees, or no folder")
	} else if !c.Linked() {
		l.Where += ": the main checkout, which it edits in place"
	}
}

// stayUnlessOnBase treats the base's own worktree as a main checkout: work that starts there needs a branch.
func (l *Launch) stayUnlessOnBase(ctx context.Context, dir, where string) {
	l.stay(ctx, dir, where)
	if l.repo.Linked() && l.Record.Branch != "" && l.Record.Branch == l.refs.Base {
		l.cut(ctx, l.repo, l.Handoff.Branch, "")
	}
}

// cut starts the successor in a new worktree. Deleted is the folder of a deleted worktree that it replaces, or "".
func (l *Launch) cut(ctx context.Context, here git.Checkout, wanted, deleted string) {
	l.Record.Dir = here.Top
	if !l.readRefs(ctx, here) {
		return
	}
	dir, refs := git.Dir(here.Top), l.refs
	head := refs.HeadAt(ctx, here.Top)
	if !worktree.HasFiles(here) {
		head = cmp.Or(refs.Tip(refs.Base), head)
	}
	if head == "" {
		l.Refusals.Add("the repository has no commit to cut a worktree from",
			"commit something, or launch in place with --cwd .")
		return
	}
	wanted = refs.Local(wanted)
	if wanted != "" && !dir.ValidBranch(ctx, wanted) {
		l.Warnings.Add(fmt.Sprintf("%q cannot be a branch, so it is ignored", wanted), "correct it in the handoff")
		wanted = ""
	}
	l.draftWorktree(ctx)
	l.worktree.replace(ctx, deleted)
	tip := refs.Tip(wanted)
	if wanted != "" && refs.Tips[git.Heads+wanted] == "" {
		upstream := refs.Tips[git.Tracking+refs.Remote+"/"+wanted] // in a fork, the base's remote may have it alone
		tip = cmp.Or(l.askRemote(ctx, wanted), tip, upstream)
	}
	l.Record.Start = cmp.Or(tip, head)
	l.wanted = chain.WantedBranch(wanted, refs.Base)
	l.worktree.Name(&l.Record, branchPrefix, cmp.Or(Slug(l.Record.Name), "successor"), l.wanted)
	switch {
	case l.worktree.interrupted != nil:
		l.Where = "the worktree that an interrupted launch began"
	case l.Record.Start == head:
		l.Where = "a new worktree, at HEAD"
	default:
		l.Where = "a new worktree, at the tip of " + wanted
	}
}

func (l *Launch) draftWorktree(ctx context.Context) {
	var found refusal.Findings
	l.worktree, found = DraftWorktree(ctx, l.cfg, l.repo, l.refs, l.Record)
	l.Merge(found)
	if l.backend().Info().OwnBranchFolder {
		l.worktree.suffix = agent.OwnBranch
	}
}

// askRemote finds the tip of a branch that is only on the remote, which may have moved since it was fetched.
func (l *Launch) askRemote(ctx context.Context, branch string) string {
	remote := l.refs.RemoteOf(branch)
	if remote == "" {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	advertised, err := git.Dir(l.repo.Top).AskRemote(ctx, remote)
	if err != nil {
		l.Warnings.Add("the branch "+branch+" is not a local one, and the remote cannot be asked for it",
			"fetch it first, if it exists there")
	}
	if advertised.Tips[branch] != "" {
		l.worktree.fetch = branch
	}
	return advertised.Tips[branch]
}
