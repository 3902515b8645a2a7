package claude

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/refusal"
)

const (
	startTimeout = time.Minute
	// busyEnough confirms a start where the transcript cannot: a launch that is going to fail does so sooner.
	busyEnough = 5 * time.Second
	// askedEnough is how long a request has to be under way: the CLI logs one even when it then finds no login.
	askedEnough = 1500 * time.Millisecond
)

// Command is the command line of a launch. Each value is joined to its flag, so none can be taken for a flag.
func (b *Backend) Command(l agent.Launch) []string {
	args := []string{b.Program, "--bg", "--name=" + l.Name}
	if l.Model != "" {
		args = append(args, "--model="+l.Model)
	}
	if l.PermissionMode != "" {
		args = append(args, "--permission-mode="+l.PermissionMode)
	}
	if b.usesPlugin(l) {
		args = append(args, pluginFlag+"="+b.pluginDir)
	} else if !inheritsSettings(l) {
		args = append(args, settingsFlag+"="+b.settings(l))
	}
	args = append(args, l.Options...)
	const noEditing = "--disallowedTools=Edit,Write,NotebookEdit"
	if l.NoEditing && !slices.Contains(l.Options, noEditing) {
		args = append(args, noEditing)
	}
	return append(args, "--", l.Prompt)
}

// inheritsSettings reports whether a launch has the user's own --settings, which a second one would replace.
func inheritsSettings(l agent.Launch) bool {
	return slices.ContainsFunc(l.Options, func(o string) bool { return strings.HasPrefix(o, settingsFlag+"=") })
}

func (b *Backend) usesPlugin(l agent.Launch) bool { return b.pluginDir != "" && inheritsSettings(l) }

// Refusal is always nil: only the CLI can tell whether it trusts a folder.
func (b *Backend) Refusal(agent.Launch) *refusal.Refusal { return nil }

// Warning is about a gateway that lacks the server's safety check, behind which auto mode refuses every checked
// command.
func (b *Backend) Warning(l agent.Launch) *refusal.Refusal {
	if b.Env.Get("ANTHROPIC_BASE_URL") == "" || l.PermissionMode != "" {
		return nil
	}
	return refusal.New("ANTHROPIC_BASE_URL is set, and behind some gateways auto mode refuses commands without asking",
		"choose a mode with p in the dashboard, --permission-mode, or permission_mode in config.toml")
}

// settings are all in one flag, since a second would replace the first. Without a hook, the screen takes the answers.
func (b *Backend) settings(l agent.Launch) string {
	var fields []string
	if hooks, err := b.hookSettings(); err == nil {
		fields = append(fields, `"hooks":`+string(hooks))
	}
	if l.InPlace {
		fields = append(fields, `"worktree":`+noIsolation)
	}
	return "{" + strings.Join(fields, ",") + "}"
}

const noIsolation = `{"bgIsolation":"none"}`

// isOwnSettings reports whether the value of a --settings holds nothing but what Backend.settings writes.
func isOwnSettings(value string) bool {
	given := gjson.Parse(value)
	for key, field := range given.Map() {
		commands := field.Get("@values|@flatten|#.hooks|@flatten|#.command").Array()
		isHook := key == "hooks" && len(commands) == 1 && strings.Contains(commands[0].Str, " hook "+backendName+" ")
		if !isHook && (key != "worktree" || field.Raw != noIsolation) {
			return false
		}
	}
	return given.IsObject()
}

// Start launches a session, and waits until it is seen to have started.
func (b *Backend) Start(ctx context.Context, l agent.Launch) (string, error) {
	id, err := b.create(context.WithoutCancel(ctx), l)
	if err == nil {
		err = b.confirm(ctx, id)
	}
	if err == nil || !b.usesPlugin(l) || !forbidsPlugin(err) {
		return id, err
	}
	if id != "" && b.Remove(ctx, id) != nil {
		return id, err
	}
	plain := *b
	plain.pluginDir = ""
	return plain.Start(ctx, l)
}

func (b *Backend) create(ctx context.Context, l agent.Launch) (string, error) {
	if l.Retry {
		if id := b.findJob(l.Marker); id != "" {
			return id, nil
		}
	}
	if b.usesPlugin(l) {
		if err := b.writePlugin(); err != nil {
			return "", err
		}
	}
	id, err := backgrounded(b.run(ctx, changeTimeout, l.Dir, b.Command(l)[1:]...))
	if err == nil {
		return id, nil
	}
	if strings.Contains(err.Error(), "Workspace not trusted") {
		return "", untrusted(l)
	}
	if id := b.findJob(l.Marker); id != "" {
		return id, nil
	}
	return "", err
}

// findJob looks for a session that the CLI started although it did not say so.
func (b *Backend) findJob(marker string) string {
	for _, s := range (&Registry{Home: b.Home}).Read(true, true).Sessions {
		if strings.Contains(s.Intent, marker) {
			return s.ID
		}
	}
	return ""
}

// confirm waits until the session has asked the model or is blocked, since the CLI exits 0 for launches that then fail.
// It gives an error only for a session that is known to have done no work.
func (b *Backend) confirm(ctx context.Context, id string) error {
	var failure error
	proc.Until(ctx, startTimeout, func() bool {
		s, _ := b.session(ctx, id)
		if s == nil || s.Err != nil {
			return false
		}
		t, err := b.tail(s, 4)
		evidence := agent.Evidence{Now: time.Now()}
		if err == nil {
			evidence.Log = t.Activity()
		}
		if s.limitUnlogged(evidence) {
			return false
		}
		asked := err == nil && t.Attempts > 0 && time.Since(t.Asked) > askedEnough
		answered := err == nil && t.Model != ""
		if asked || answered {
			return true
		}
		said := ansi.Line(cmp.Or(s.Needs, s.Detail))
		switch {
		case s.State == Blocked && strings.HasPrefix(s.Needs, "login required"):
			failure = errors.New(said + "; run `claude` once and log in")
		case s.State == Failed && !s.Live() && err != nil:
			failure = errors.New(said)
		default:
			longBusy := s.Status == Busy && time.Since(s.StatusSince) > busyEnough
			return s.State == Blocked || s.State.Final() || longBusy
		}
		return true
	})
	return failure
}
