package claude

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/text"
)

const (
	forkTimeout = 10 * time.Minute
	// forkRetries is far below the CLI's own number, since a handoff can also be built without a model.
	forkRetries = "2"
	jobVariable = "CLAUDE_JOB_DIR"
)

// Fork resumes a copy of the conversation in print mode, which leaves no transcript. The copy keeps the model.
func (b *Backend) Fork(ctx context.Context, s *agent.Session, question string) (string, error) {
	if !validID(s.LogID) || b.Transcript(s) == "" {
		return "", errors.New("it has no conversation")
	}
	cli := b.CLI
	cli.Env = b.Outside(cli.Env).With("CLAUDE_CODE_MAX_RETRIES=" + forkRetries)
	out, err := cli.run(ctx, forkTimeout, b.folder(s), "-p", "--resume="+s.LogID, "--fork-session",
		"--no-session-persistence", "--tools=", "--strict-mcp-config", `--settings={"disableAllHooks":true}`,
		"--", question)
	if err != nil {
		return "", err
	}
	return agent.Prose(string(out)), nil
}

// These flags say what a session may reach and do, or how its model works. Each of the lists takes several values.
var (
	inheritedLists = []string{
		"--allowedTools",
		"--allowed-tools",
		"--disallowedTools",
		"--disallowed-tools",
		"--tools",
		"--add-dir",
		"--mcp-config",
	}
	inheritedFlags = []string{"--autocompact", "--effort", "--append-system-prompt", "--setting-sources", settingsFlag}
	pathFlags      = []string{"--add-dir", "--mcp-config", settingsFlag} // the last two also take JSON
)

const (
	settingsFlag = "--settings"
	strictMCP    = "--strict-mcp-config"
)

// Settings reads a job's flags. An interactive session has none, and its transcript says what it runs with.
func (b *Backend) Settings(s *agent.Session) agent.Settings {
	if s.Interactive {
		return b.loggedSettings(s)
	}
	flags := b.flagsOf(s)
	settings := agent.Settings{Model: flagValue(flags, "--model"), PermissionMode: flagValue(flags, "--permission-mode")}
	inherit := func(flag, value string) {
		if slices.Contains(pathFlags, flag) && !filepath.IsAbs(value) && !strings.HasPrefix(strings.TrimSpace(value), "{") {
			value = filepath.Join(cmp.Or(s.LaunchDir, s.Dir), value) // the successor may start in another folder
		}
		settings.Options = append(settings.Options, flag+"="+value)
	}
	for _, flag := range inheritedFlags {
		if value := flagValue(flags, flag); value != "" && (flag != settingsFlag || !isOwnSettings(value)) {
			inherit(flag, value)
		}
	}
	list := ""
	for _, arg := range flags {
		flag, value, joined := strings.Cut(arg, "=")
		switch {
		case joined && slices.Contains(inheritedLists, flag):
			inherit(flag, value)
			list = ""
		case strings.HasPrefix(arg, "-"):
			list = arg
		case slices.Contains(inheritedLists, list):
			inherit(list, arg)
		}
	}
	if slices.Contains(flags, strictMCP) {
		settings.Options = append(settings.Options, strictMCP)
	}
	return settings
}

func (b *Backend) loggedSettings(s *agent.Session) agent.Settings {
	const entries = 200 // enough to reach back to a prompt, or to one of the records that repeat the mode
	var settings agent.Settings
	t, err := agent.ReadTail(b.Transcript(s), func(t *agent.Transcript, line []byte) {
		if bytes.Contains(line, []byte(`"permissionMode"`)) {
			settings.PermissionMode = cmp.Or(text.Summary(gjson.GetBytes(line, "permissionMode").Str), settings.PermissionMode)
		}
		b.Decode(t, line)
	}, entries, tailReach)
	if err != nil {
		return settings
	}
	settings.Model = t.Model
	if id := cmp.Or(t.ModelID, firstModelID(t.Path)); strings.Contains(id, t.Model) {
		settings.Model = id
	}
	return settings
}

type taskFile struct{ Subject, Status string }

// TaskList reads the folder that has a numbered file for each task.
func (b *Backend) TaskList(s *agent.Session) []string {
	if !validID(s.LogID) {
		return nil
	}
	dir := b.Home.Path("tasks", s.LogID)
	entries, _ := os.ReadDir(dir)
	var numbers []int
	for _, entry := range entries {
		if n, err := strconv.Atoi(strings.TrimSuffix(entry.Name(), ".json")); err == nil {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	var tasks []string
	for _, n := range numbers {
		path := filepath.Join(dir, strconv.Itoa(n)+".json")
		if task, err := decodeFile[taskFile](path, filestamp.Of(path)); err == nil {
			tasks = append(tasks, text.Summary(strings.ReplaceAll(task.Status, "_", " ")+": "+task.Subject))
		}
	}
	return tasks
}

// EndCommands finds them by the variable that names their job. A stop ends a session's commands, but those of a worker
// that was killed run on.
func (b *Backend) EndCommands(ctx context.Context, s *agent.Session, dir string) error {
	return proc.EndStartedWith(ctx, dir, jobVariable+"="+b.Home.Path("jobs", s.ID), b.NewProbe().Process().PID)
}
