package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/git"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/text"
)

const (
	queryTimeout  = 12 * time.Second // the CLI gives up on a frozen daemon after 10
	changeTimeout = 30 * time.Second
)

// CLI runs the claude program.
type CLI struct {
	Program string // a path, or a name on PATH
	Home    Home
	Env     proc.Env
}

// Path finds the program.
func (c CLI) Path() (string, error) {
	const install = "install Claude Code, or try `handoff-tui demo`"
	return agent.Program{Name: backendName, Configured: c.Program, Install: install}.Path(c.Env)
}

func (c CLI) run(ctx context.Context, timeout time.Duration, dir string, args ...string) ([]byte, error) {
	path, err := c.Path()
	if err != nil {
		return nil, err
	}
	out, err := proc.Run(ctx, proc.Command{
		Path: path, Args: args, Dir: cmp.Or(dir, "/"), Env: git.Scrub(c.Env), Timeout: timeout,
		Stdin: proc.Tracker(ctx),
	})
	if failure, ok := errors.AsType[*proc.Error](err); ok {
		said := strings.TrimPrefix(ansi.Line(cmp.Or(failure.Stderr, string(out))), "Starting background service… ")
		failure.Stderr = text.Clip(secret.Mask(said), 1200)
	}
	return out, err
}

func backgrounded(out []byte, err error) (string, error) {
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(ansi.Sanitize(string(out))) {
		if f := strings.Fields(line); len(f) >= 3 && f[0] == "backgrounded" && validID(f[2]) {
			return f[2], nil
		}
	}
	return "", fmt.Errorf("claude named no session, and said: %s", secret.Mask(text.Summary(string(out))))
}

// Listed is a background session as the CLI lists it.
type Listed struct {
	ID, Kind, SessionID, Name, Cwd, WaitingFor string
	State                                      State
	Status                                     Status
	PID                                        int
	StartedAt                                  int64
}

// Agents is the supported way to read the registry, and a costly one.
func (c CLI) Agents(ctx context.Context) ([]Listed, error) {
	out, err := c.run(ctx, queryTimeout, "", "agents", "--json", "--all")
	if err != nil {
		return nil, err
	}
	var rows []Listed
	if json.Unmarshal(out, &rows) != nil {
		return nil, errors.New("`claude agents --json` answered in a shape that is not known: upgrade handoff-tui")
	}
	return slices.DeleteFunc(rows, func(l Listed) bool { return l.Kind != "background" || !validID(l.ID) }), nil
}

// Agrees reports whether the files gave the same answer as the CLI.
func (l Listed) Agrees(s *Session) bool {
	status := s.Status
	if status != "" && status != Idle && status != Waiting {
		status = Busy
	}
	wakesAgain := s.Awaits != "" && s.State.Final() && l.State == Working // the CLI lists a finished job so
	sameState := l.State == s.State || wakesAgain
	return s.Err == nil && sameState && l.PID == s.PID && l.Status == status
}

// Over is the session as the CLI has it, filled out from the files' version of it, which may be nil.
func (l Listed) Over(files *Session) *Session {
	if files != nil && l.Agrees(files) {
		return files
	}
	started := time.UnixMilli(l.StartedAt)
	job := Job{
		SessionID: l.SessionID, Name: cmp.Or(safeName(l.Name), l.ID), LaunchDir: l.Cwd,
		Created: started, Updated: started,
	}
	if files != nil && files.Err == nil {
		job = *files.Job
	}
	s := &Session{Job: &job, ID: l.ID, State: State(ansi.Line(string(l.State)))}
	s.Hosted = l.PID != 0 || l.State == Working
	job.Reported, job.Tempo = s.State, TempoIdle
	if l.State == Working && l.Status != Idle {
		job.Tempo = TempoActive
	}
	if info, ok := proc.Inspect(l.PID); l.PID != 0 {
		s.Process = Process{
			PID: l.PID, Frozen: ok && info.Stopped, Dir: l.Cwd, Status: Status(ansi.Line(string(l.Status))),
			WaitingFor: ansi.Line(l.WaitingFor), StatusSince: started,
		}
	}
	return s
}
