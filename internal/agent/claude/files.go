package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/agent"
	"handoff-tui/internal/files"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/text"
)

const (
	maxFile   = 16 << 20 // a registry file past this is reported as corrupt
	maxIntent = 4096
	maxName   = 200
)

// decodeFile never quotes the file in its error, since the file may hold tokens.
func decodeFile[T any](path string, stamp filestamp.Stamp) (T, error) {
	var value T
	if !stamp.Exists() {
		return value, fs.ErrNotExist
	}
	if stamp.Size == 0 || stamp.Size > maxFile {
		return value, fmt.Errorf("%s is empty or over 16 MiB", path)
	}
	data, err := files.Read(path)
	if err != nil {
		return value, err
	}
	err = json.Unmarshal(data, &value)
	if shape, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return value, fmt.Errorf("%s has an unknown shape at %q", path, shape.Field)
	} else if err != nil {
		return value, fmt.Errorf("%s is corrupt", path)
	}
	return value, nil
}

// cached is a file decoded once per change. The CLI writes some files in place, so a failure counts only once the file
// has been still for a moment; until then the last good value stands.
type cached[T any] struct {
	stamp filestamp.Stamp
	value T
	err   error
	read  bool
	racy  bool // it was read so soon after a write that a second write could leave the same stamp
}

const (
	tornGrace = time.Second
	clockTick = 20 * time.Millisecond // files are dated by a coarse clock
)

// refresh reports whether the value or the error may be new.
func (c *cached[T]) refresh(path string) bool {
	stamp := filestamp.Of(path)
	// A file that could not be opened may be readable again under the same stamp.
	_, unopened := errors.AsType[*fs.PathError](c.err)
	unchanged := c.read && stamp == c.stamp
	if unchanged && !c.racy && !unopened {
		return false
	}
	age := time.Since(stamp.Time()).Abs()
	value, err := decodeFile[T](path, stamp)
	torn := stamp.Exists() && c.read && c.err == nil && age < tornGrace
	failsAsBefore := err != nil && unchanged && unopened && err.Error() == c.err.Error()
	if (err != nil && torn) || failsAsBefore {
		return false
	}
	*c = cached[T]{stamp, value, err, true, age < clockTick}
	return true
}

// failure is the error of a file that is there and cannot be read.
func (c *cached[T]) failure() error {
	if errors.Is(c.err, fs.ErrNotExist) {
		return nil
	}
	return c.err
}

type jobFile struct {
	sideWork
	Output                                              struct{ Result string }
	State, Tempo, Detail, Needs, Name, Intent, Template string
	SessionID, ResumeSessionID                          string
	Cwd, WorktreePath, WorktreeBranch, LinkScanPath     string
	CreatedAt, UpdatedAt                                time.Time
	Block                                               struct{ Questions []agent.Question }
}

func (f jobFile) job(id string) *Job {
	for i, q := range f.Block.Questions {
		f.Block.Questions[i].Question = ansi.Line(q.Question)
		for j, o := range q.Options {
			q.Options[j] = agent.Option{Label: ansi.Line(o.Label), Description: ansi.Line(o.Description)}
		}
	}
	return &Job{
		SessionID:      cmp.Or(f.ResumeSessionID, f.SessionID),
		FirstSessionID: f.SessionID,
		Name:           cmp.Or(safeName(f.Name), safeName(f.Intent), id),
		Intent:         text.Clip(f.Intent, maxIntent),
		Reported:       State(ansi.Line(f.State)),
		Tempo:          Tempo(ansi.Line(f.Tempo)),
		Detail:         ansi.Line(f.Detail),
		Needs:          ansi.Reveal(f.Needs),
		Questions:      f.Block.Questions,
		Awaits:         f.awaited(),
		Result:         text.Summary(f.Output.Result),
		Tasks:          f.tasks(),
		Exec:           f.Template == "exec",
		LaunchDir:      f.Cwd,
		WorktreePath:   f.WorktreePath,
		WorktreeBranch: f.WorktreeBranch,
		TranscriptHint: f.LinkScanPath,
		Created:        f.CreatedAt,
		Updated:        f.UpdatedAt,
	}
}

func safeName(name string) string { return text.Clip(ansi.Line(text.Clip(name, maxIntent)), maxName) }

type workerFile struct {
	PID                                       int
	ProcStart, JobID, Cwd, Status, WaitingFor string
	Kind, Entrypoint, SessionID, Name         string
	StartedAt, StatusUpdatedAt                int64
}

func (w workerFile) process(info proc.Info) Process {
	return Process{
		PID:         w.PID,
		Frozen:      info.Stopped,
		Dir:         w.Cwd,
		Status:      Status(ansi.Line(w.Status)),
		WaitingFor:  ansi.Line(w.WaitingFor),
		RunsSince:   time.UnixMilli(w.StartedAt),
		StatusSince: time.UnixMilli(cmp.Or(w.StatusUpdatedAt, w.StartedAt)),
	}
}

type rosterFile struct {
	Workers map[string]struct {
		PID, Attempt int
		ProcStart    string
	}
}

type lockFile struct {
	PID                int
	ProcStart, Version string
	StartedAt          int64
}
