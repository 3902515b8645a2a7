package codex

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"handoff-tui/internal/agent"
)

// startParams are those of thread/start. What the launch leaves open is left to Codex's own config.
func (b *Backend) startParams(l agent.Launch) object {
	params, config := object{"cwd": l.Dir}, object{}
	m, _ := parseMode(l.PermissionMode)
	if l.NoEditing {
		m.sandbox = readOnly
	}
	if folders := b.commitFolders(l); folders != nil {
		c, _ := b.home.config() // the list replaces the user's own
		m.sandbox = workspaceWrite
		config["sandbox_workspace_write.writable_roots"] = slices.Concat(c.Sandbox.WritableRoots, folders)
	}
	if needsOwnTrust(l) {
		config["projects"] = trustEntry(l.Dir)
	}
	if len(config) > 0 {
		params["config"] = config
	}
	for key, value := range map[string]string{"model": l.Model, "sandbox": m.sandbox, "approvalPolicy": m.approvals} {
		if value != "" {
			params[key] = value
		}
	}
	return params
}

// Command shows the calls that go to the daemon, in the form of a command line.
func (b *Backend) Command(l agent.Launch) []string {
	params, _ := json.Marshal(b.startParams(l))
	return []string{backendName, "app-server", "thread/start", string(params), "turn/start", "--", l.Prompt}
}

// Start starts the daemon if need be, then a thread and its first turn.
func (b *Backend) Start(ctx context.Context, l agent.Launch) (string, error) {
	if why := b.Refusal(l); why != nil {
		return "", why
	}
	if l.Retry {
		if id := b.findStarted(l.Marker); id != "" {
			return id, nil
		}
	}
	c, err := b.connectOrStart(context.WithoutCancel(ctx)) // a thread must not be left without its id being known
	if err != nil {
		return "", err
	}
	defer c.close()
	var started threadResult
	if err := c.call("thread/start", b.startParams(l), &started); err != nil {
		return "", err
	}
	t := started.Thread
	if !validID(t.ID) || t.Path == "" {
		return "", unknown("the thread that it has started")
	}
	err = b.notes.put(t.ID, note{Name: l.Name, Dir: t.Cwd, Rollout: t.Path, Created: time.Now(), Marker: l.Marker})
	if err == nil {
		err = c.call("thread/name/set", object{"threadId": t.ID, "name": l.Name}, nil)
	}
	if err == nil {
		_, err = c.startTurn(t.ID, l.Prompt)
	}
	if err == nil {
		err = c.confirm(t.ID)
	}
	return t.ID, err
}

// findStarted looks for the thread of a launch that was killed.
func (b *Backend) findStarted(marker string) string {
	for _, id := range b.notes.ids() {
		if n := b.notes.get(id); n.Marker == marker && !n.Removed {
			if turn, _ := readLastTurn(n.Rollout); turn.ending != noTurn {
				return id
			}
		}
	}
	return ""
}

// confirm waits until the model has the prompt. It gives an error only for a thread that has failed before that.
// A later failure shows in its row.
func (c *conn) confirm(id string) error {
	if _, err := c.awaitTaken(id, deliveryTimeout); isRefused(err) {
		return err
	}
	return nil
}
