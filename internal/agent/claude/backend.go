package claude

import (
	"cmp"
	"path/filepath"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/cache"
	"handoff-tui/internal/config"
	"handoff-tui/internal/files"
)

const backendName = "claude"

// Backend is one installation of Claude Code.
type Backend struct {
	CLI
	checks    cache.File[checkResult]
	defaults  agent.Settings
	hookDir   string // where running hooks have their sockets
	pluginDir string // the plugin that brings the hook to a launch with the user's own settings
	fallback  string // the folder in which the CLI runs for a session whose own folders are gone
}

var _ interface {
	agent.Backend
	agent.Daemon
	agent.Terminal
	agent.Hook
	agent.History
} = (*Backend)(nil)

// New sets up the backend. It reads nothing.
func New(cfg config.Config) *Backend {
	env := cfg.Env
	home := cmp.Or(env.Get("CLAUDE_CONFIG_DIR"), filepath.Join(env.Get("HOME"), ".claude"))
	if !filepath.IsAbs(home) {
		home = filepath.Join(cfg.Dir, home)
		env = env.With("CLAUDE_CONFIG_DIR=" + home) // the CLI runs in other folders than ours
	}
	home = filepath.Clean(home)
	return &Backend{
		CLI:       CLI{Program: cmp.Or(cfg.Claude, "claude"), Home: Home(home), Env: env},
		checks:    cache.For[checkResult](cfg.Cache(), "cross-check", home),
		defaults:  agent.Settings{Model: cfg.Model, PermissionMode: cfg.PermissionMode},
		hookDir:   socketDir(cfg.StateDir),
		pluginDir: filepath.Join(cfg.StateDir, "plugin", "handoff-tui"),
		fallback:  cfg.Dir,
	}
}

// Info names the agent.
func (b *Backend) Info() agent.Info {
	return agent.Info{
		Name:             backendName,
		Title:            "Claude Code",
		Home:             string(b.Home),
		ProgramSet:       b.Program != backendName,
		Models:           models,
		PermissionModes:  permissionModes,
		Defaults:         b.defaults,
		TakesOtherModels: true,
		OwnsModel:        ownsModel,
		OwnsMode:         ownsMode,
	}
}

// Installed looks for the program.
func (b *Backend) Installed() error {
	_, err := b.Path()
	return err
}

// DaemonInfo says that workers exit about a minute after their daemon.
func (b *Backend) DaemonInfo() agent.DaemonInfo {
	return agent.DaemonInfo{OrphanLife: time.Minute, StartCommand: "claude agents"}
}

// NewProbe makes a prober of the daemon.
func (b *Backend) NewProbe() agent.Probe { return &Prober{Home: b.Home} }

// folder is where the CLI is run for a session: the first of its folders that still exists.
func (b *Backend) folder(s *agent.Session) string {
	for _, dir := range []string{s.LaunchDir, s.Dir, s.Worktree} {
		if files.Exists(dir) {
			return dir
		}
	}
	return b.fallback
}
