package claude

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"

	"handoff-tui/internal/proc"
	"handoff-tui/internal/text"
)

const (
	// hookLife outlasts any wait for a person. After it the CLI ends the hook, and its dialog stays.
	hookLife = 7 * 24 * time.Hour
	// hookCheckEvery is how often a hook looks whether a key has answered its dialog. The CLI does not tell it.
	hookCheckEvery = time.Second
	hookTimeout    = 2 * time.Second
)

// hookCall is what the CLI tells a PermissionRequest hook. It has no id of the call.
type hookCall struct {
	Tool        string            `json:"tool_name"`
	Input       json.RawMessage   `json:"tool_input"`
	Suggestions []json.RawMessage `json:"permission_suggestions"`
	Subagent    string            `json:"agent_id"`
}

// hookDecision is a hook's answer.
type hookDecision struct {
	Behavior  string            `json:"behavior"`
	Message   string            `json:"message,omitempty"`
	Interrupt bool              `json:"interrupt,omitempty"`
	Input     json.RawMessage   `json:"updatedInput,omitempty"`
	Grants    []json.RawMessage `json:"updatedPermissions,omitempty"`
}

// hookSettings is the value of "hooks" for a launch. The CLI runs it beside the user's own hooks, while its dialog is
// open. The command always succeeds, since the exit code 2 would deny the call.
func (b *Backend) hookSettings() (json.RawMessage, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command, err := json.Marshal(
		fmt.Sprintf("%s hook %s %s || true", text.Quote(self), backendName, text.Quote(b.hookDir)),
	)
	const form = `{"PermissionRequest":[{"hooks":[{"type":"command","command":%s,"timeout":%d}]}]}`
	return fmt.Appendf(nil, form, command, hookLife/time.Second), err
}

// ServeHook offers one call on a socket in dir, until the user has decided it there or in the session's own dialog.
// Nothing of the call is stored.
func (b *Backend) ServeHook(ctx context.Context, dir string, in io.Reader, out io.Writer) error {
	var call hookCall
	if err := json.NewDecoder(in).Decode(&call); err != nil {
		return err
	}
	job := b.Env.Get(jobVariable)
	if job == "" || call.Subagent != "" { // a subagent's dialog does not open until its hooks have ended
		return nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if !isPrivate(dir) {
		return fmt.Errorf("%s is not a folder that only you can use: remove it", dir)
	}
	id, home := filepath.Base(job), Home(filepath.Dir(filepath.Dir(job)))
	listener, err := net.Listen("unix", filepath.Join(dir, fmt.Sprintf("%s-%d", id, os.Getpid())))
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }()
	go func() {
		home.awaitDialogEnd(ctx, id)
		_ = listener.Close()
	}()
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return nil
		} else if err != nil {
			return err
		}
		if decision := offer(conn, call); decision != nil {
			const form = `{"hookSpecificOutput":{"hookEventName":"PermissionRequest","decision":%s}}` + "\n"
			_, err := fmt.Fprintf(out, form, decision)
			return err
		}
	}
}

// offer sends the call, and gives the decision that comes back, or nil if the other side only looked.
func offer(conn net.Conn, call hookCall) json.RawMessage {
	defer func() { _ = conn.Close() }()
	_ = conn.SetDeadline(time.Now().Add(hookTimeout))
	var decision json.RawMessage
	if json.NewEncoder(conn).Encode(call) != nil || json.NewDecoder(conn).Decode(&decision) != nil {
		return nil
	}
	return decision
}

// awaitDialogEnd returns once a session has twice running been seen without a dialog. Its files may lag at the start.
func (h Home) awaitDialogEnd(ctx context.Context, id string) {
	for without := 0; without < 2 && proc.Sleep(ctx, hookCheckEvery); {
		without++
		if s := h.Session(id); s != nil && s.Status == Waiting {
			without = 0
		}
	}
}
