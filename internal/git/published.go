package git

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// RemoteBranch is the name that a branch has on its remote.
func (r Refs) RemoteBranch(branch string) string { return cmp.Or(r.PublishedAs[branch], branch) }

// findPublished fills PublishedAs, given the refs that each branch pushes to or follows. An upstream is often only
// where a branch began, so one counts only if a commit that was made on the branch has been pushed to it from here.
func (r *Refs) findPublished(ctx context.Context, d Dir, targets map[string][]string) {
	for branch, refs := range targets {
		for _, ref := range refs {
			name, onItsRemote := strings.CutPrefix(ref, Tracking+r.RemoteOf(branch)+"/")
			taken := name == r.Base || slices.Contains(CommonBases, name) || r.Tips[Heads+name] != ""
			if !onItsRemote || taken || branch == r.Base || r.Tips[ref] == "" || !d.pushedTo(ctx, branch, ref) {
				continue
			}
			if r.PublishedAs == nil {
				r.PublishedAs = map[string]string{}
			}
			r.PublishedAs[branch] = name
			break
		}
	}
}

// pushedTo reads the reflogs of a branch and of a tracking ref. It is false if either cannot be read.
func (d Dir) pushedTo(ctx context.Context, branch, tracking string) bool {
	logs, _ := d.readLogs(ctx, tracking, Heads+branch)
	pushes := slices.DeleteFunc(logs[tracking], func(e logEntry) bool { return !e.is("update by push") })
	committed := false
	for _, entry := range slices.Backward(logs[Heads+branch]) {
		committed = committed || entry.commits()
		if committed && slices.ContainsFunc(pushes, func(push logEntry) bool { return push.commit == entry.commit }) {
			return true
		}
	}
	return false
}
