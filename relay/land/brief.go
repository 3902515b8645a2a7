package land

import (
	"fmt"
	"slices"
	"strings"

	"handoff-tui/internal/text"
)

// Brief is a dry run cut down to what matters when it stands among many.
type Brief struct {
	Effect   string   // one line
	Warnings []string // whatever it would publish or lose beyond the row's own landed work

	Publishes string // the title and the body of a pull request that it opens, or ""
}

// Brief sums up a landing that has no refusal.
func (l *Landing) Brief() Brief {
	w, way := l.work, l.route
	b := Brief{Effect: text.Safef("%s already has its work, so that is recorded", l.Base)}
	if way.landed == "" {
		push := "with no push"
		if w.target(l.options).pushes() {
			push = "pushed to " + l.Remote
		}
		b.Effect = text.Safef("%s onto %s, %s", text.Count(way.commits, "commit"), l.Base, push)
	}
	if l.Pull != nil {
		b.Effect, b.Warnings = l.pullEffect(), slices.Clone(l.Pull.Warnings)
		b.Publishes = l.Pull.Description.String()
	}
	if doubt := l.Row.Doubt(); doubt != "" {
		b.Warnings = append(b.Warnings, doubt)
	}
	if doubt := w.doubtOfPull(); doubt != "" && l.Pull == nil && way.landed == "" {
		b.Warnings = append(b.Warnings, doubt)
	}
	if len(way.carried) > 0 {
		b.Warnings = append(b.Warnings, "it brings "+way.carriedFiles())
	}
	if way.earlier > 0 {
		b.Warnings = append(b.Warnings, "it brings "+text.Count(way.earlier, "commit")+" from before its launch")
	}
	if way.unpushed > 0 && l.Pull == nil {
		b.Warnings = append(b.Warnings,
			text.Safef("the push also publishes %s of your local %s", text.Count(way.unpushed, "unpushed commit"), l.Base))
	}
	b.addBulky(l.Bulky)
	return b
}

func (l *Landing) pullEffect() string {
	p := l.route.pull
	what, label := text.Count(l.route.commits, "commit")+" of "+l.Branch, fmt.Sprint("#", p.number)
	effect := map[PullAction]string{
		OpenPull:     "opens a pull request into " + l.Base + ", with " + what,
		UpdatePull:   "pushes its new commits to " + label,
		LeavePull:    "leaves " + label + " open",
		EnqueuePull:  "adds " + label + " to the merge queue",
		MergePull:    "merges " + label + " into " + l.Base + ", by " + string(p.method),
		UnfollowPull: "has the supervisor follow " + label + " no longer",
		OfferPull:    "pushes " + what + ", for a pull request",
	}[p.Action]
	if p.Auto && p.Action != MergePull {
		effect += "; the supervisor follows it"
	}
	return text.Safef("%s", effect)
}

// Brief sums up a cleanup that has no refusal.
func (c *Cleanup) Brief() Brief {
	var b Brief
	var goes []string
	own := c.parts[len(c.parts)-1]
	if own.row.Live() {
		goes = append(goes, "its process")
	}
	if t := own.teardown; t != nil {
		if t.worktree != "" {
			goes = append(goes, "its worktree")
		}
		goes = append(goes, t.branches...)
		for _, name := range t.remoteBranches {
			goes = append(goes, t.remoteName(name))
		}
	}
	if agents := len(c.parts) - 1; agents > 0 {
		goes = append(goes, text.Count(agents, "agent"))
	}
	b.Effect = "removes its row"
	if len(goes) > 0 {
		b.Effect = text.Safef("removes %s and its row", strings.Join(goes, ", "))
	}
	for _, p := range c.parts {
		for _, loss := range p.discarded {
			b.Warnings = append(b.Warnings, "it gives up work: "+loss.Cause)
		}
	}
	b.addBulky(c.Bulky)
	return b
}

func (b *Brief) addBulky(bulky []Bulky) {
	for _, file := range bulky {
		b.Warnings = append(b.Warnings, "ignored, too bulky to keep, and goes with the worktree: "+file.String())
	}
}

const undoesTeardown = "undoes the teardown"

// IsRoutine reports whether a note is the one that ends every teardown, which a summary of many has no need of.
func IsRoutine(note string) bool { return strings.Contains(note, undoesTeardown) }
