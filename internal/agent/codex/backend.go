package codex

import (
	"cmp"
	"path/filepath"
	"strings"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/proc"
)

const (
	backendName = "codex"
	// threadVariable names the thread in the environment of each of its commands.
	threadVariable = "CODEX_THREAD_ID"
)

var models = []agent.Option{{Label: "gpt-6.3-astra"}, {Label: "gpt-6.2-sol"}, {Label: "gpt-6.1-terra"}}

var mountPoints = []string{".agents", ".aws", ".codex"}

func ownsModel(model string) bool { return strings.HasPrefix(strings.ToLower(model), "gpt-") }

// Backend is one installation of Codex.
type Backend struct {
	program  agent.Program
	home     Home
	env      proc.Env
	notes    notes
	settings config.Codex
}

var _ interface {
	agent.Backend
	agent.Daemon
} = (*Backend)(nil)

// New sets up the backend. It reads nothing.
func New(cfg config.Config) *Backend {
	home := cmp.Or(cfg.Env.Get("CODEX_HOME"), filepath.Join(cfg.Env.Get("HOME"), ".codex"))
	if !filepath.IsAbs(home) {
		home = filepath.Join(cfg.Dir, home)
	}
	b := &Backend{
		program:  agent.Program{Name: backendName, Configured: cfg.CodexProgram, Install: "install the Codex CLI"},
		home:     Home(filepath.Clean(home)),
		settings: cfg.Codex,
	}
	b.notes = notesIn(cfg.StateDir, b.home)
	b.env = b.Outside(cfg.Env)
	return b
}

// Info names the agent.
func (b *Backend) Info() agent.Info {
	return agent.Info{
		Name:            backendName,
		Title:           "Codex",
		Home:            string(b.home),
		ProgramSet:      cmp.Or(b.program.Configured, backendName) != backendName,
		Models:          models,
		PermissionModes: permissionModes,
		Defaults:        agent.Settings{Model: b.settings.Model, PermissionMode: b.settings.PermissionMode},
		OwnsModel:       ownsModel,
		OwnsMode:        ownsMode,
		Sandboxed:       true,
		MountPoints:     mountPoints,
		OwnBranchFolder: b.settings.Commits,
	}
}

// Installed looks for the program.
func (b *Backend) Installed() error {
	_, err := b.program.Path(b.env)
	return err
}

// Outside drops what Codex sets for the commands of a thread.
func (b *Backend) Outside(env proc.Env) proc.Env {
	if env.Get("CODEX_HOME") != "" { // the program runs in other folders than ours
		env = env.Without("CODEX_HOME").With("CODEX_HOME=" + string(b.home))
	}
	if env.Get(threadVariable) == "" {
		return env
	}
	return env.Without(threadVariable, "CODEX_SESSION_ID", "CODEX_TOOL_CALL_ID", "CODEX_PERMISSION_PROFILE",
		"CODEX_VERSION", "CODEX_CI", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED")
}

// Home is the absolute path of Codex's config folder.
type Home string

// Path joins names below the config folder.
func (h Home) Path(names ...string) string {
	return filepath.Join(append([]string{string(h)}, names...)...)
}

func (h Home) daemonDir() string { return h.Path("app-server-daemon") }
func (h Home) lockDir() string   { return h.Path("thread-writer-locks") }

func (h Home) lockFile(id string) string { return filepath.Join(h.lockDir(), id+".lock") }

// validID admits only what is safe as an argument, in a path and on a screen.
func validID(id string) bool {
	return id != "" && id[0] != '-' && strings.Trim(id, "0123456789abcdef-") == ""
}
