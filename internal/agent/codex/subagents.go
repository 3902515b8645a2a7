package codex

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/agent"
)

// A subagent is a thread of its own, with its own status, requests and commands, and may outlast its parent's turn. It
// is no session: all of that counts for the thread that began it.

// folded gives the reports of the threads that stand alone, each with what its subagents are doing.
func (all reports) folded() reports {
	own := maps.Clone(all)
	maps.DeleteFunc(own, func(_ string, r *report) bool { return r.isSubagent() })
	if len(own) == len(all) {
		return own
	}
	for _, id := range slices.Sorted(maps.Keys(all)) { // ids rise with time, so each process shows the same request
		sub := all[id]
		root := own[all.rootOf(id)]
		if root == nil || !sub.isSubagent() || (sub.Status.Type != active && !sub.commands) {
			continue
		}
		next := *root
		next.commands = root.commands || sub.commands
		next.delegates = root.delegates || sub.Status.Type == active
		if sub.Status.waiting() && !root.Status.waiting() {
			next.Status, next.since, next.request = sub.Status, sub.since, sub.request
		}
		own[root.ID] = &next
	}
	return own
}

// rootOf is the thread from which a subagent descends.
func (all reports) rootOf(id string) string {
	for range len(all) {
		r := all[id]
		if r == nil || !r.isSubagent() {
			break
		}
		id = r.ParentThreadID
	}
	return id
}

// haltSubagents halts every loaded thread that descends from one, the parents first.
func (c *conn) haltSubagents(ctx context.Context, parent string) error {
	loaded, err := c.loadedThreads()
	for _, id := range loaded {
		t, _ := c.readThread(id) // it may have been unloaded since
		if t.ParentThreadID != parent {
			continue
		}
		_, halting := c.halt(ctx, id)
		err = cmp.Or(err, halting, c.haltSubagents(ctx, id))
	}
	return err
}

// linkSubagent ends the call that has started a subagent, and gives it that one's rollout.
func (h Home) linkSubagent(t *agent.Transcript, item gjson.Result) {
	call := t.OpenCall(item.Get("id").Str)
	if call == nil || item.Get("kind").Str != "started" {
		return
	}
	if t.Depth == agent.Full {
		call.Detail.Subagent = h.find(item.Get("agent_thread_id").Str)
	}
	t.Close(call, "started", false)
}
