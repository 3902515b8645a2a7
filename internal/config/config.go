// Package config reads the user's settings and a repository's.
//
// Only the user's own file can name an agent, its program, a permission mode or a command that runs unseen.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/cache"
	"handoff-tui/internal/files"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/proc"
)

// Settings is the user's config.toml.
type Settings struct {
	Agent          string        `toml:"agent"`
	Claude         string        `toml:"claude"`
	Model          string        `toml:"model"`
	PermissionMode string        `toml:"permission_mode"`
	HopMax         int           `toml:"hop_max"`
	HandoffAt      HandoffAt     `toml:"handoff_at"`
	StallAfter     time.Duration `toml:"stall_after"`
	ToolStallAfter time.Duration `toml:"tool_stall_after"`
	RemoteEvery    time.Duration `toml:"remote_every"`
	Rescue         bool          `toml:"rescue"`
	Background     bool          `toml:"background"`
	OnLimit        string        `toml:"on_limit"`
	Notify         bool          `toml:"notify"`
	AlertCommand   []string      `toml:"alert_command"`
	Codex
}

// Codex is the settings that only Codex is given. Model and PermissionMode are only given to Claude Code.
type Codex struct {
	CodexProgram   string `toml:"codex"`
	Model          string `toml:"codex_model"`
	PermissionMode string `toml:"codex_permission_mode"`
	Commits        bool   `toml:"codex_commits"` // its sandbox may write what a commit needs
}

// The values of on_limit, besides the name of the agent that is to take over.
const (
	WaitAtLimit = "wait" // a successor is told to go on once its usage limit has lifted
	StopAtLimit = "stop" // it is left to the user
)

// Config is everything that one run is given from outside.
type Config struct {
	Settings
	Env      proc.Env
	Dir      string          // where the user stands
	StateDir string          // the ledger
	CacheDir string          // what may be deleted at any time
	Agents   agent.Backends  // set by the package backends
	File     string          // of the settings; it need not exist
	Stamp    filestamp.Stamp // of that file, when it was read
	Version  string          // of this program
	ReadOnly bool
}

// Cache is the folder that our processes share.
func (c Config) Cache() cache.Folder { return cache.Folder{Dir: c.CacheDir, ReadOnly: c.ReadOnly} }

// Defaults are the settings of a user who has no config file.
func Defaults() Settings {
	return Settings{
		HopMax:         8,
		HandoffAt:      HandoffAt{Percent: 80},
		StallAfter:     5 * time.Minute,
		ToolStallAfter: 30 * time.Minute,
		RemoteEvery:    30 * time.Second,
		Rescue:         true,
		Background:     true,
		OnLimit:        WaitAtLimit,
		Notify:         true,
	}
}

// Load reads the environment and the user's file, which need not exist.
func Load(env proc.Env, dir string) (Config, error) {
	home := env.Get("HOME")
	if !filepath.IsAbs(home) {
		return Config{}, errors.New("HOME is not set to an absolute path: set it to your home folder")
	}
	folder := func(variable, fallback string) string {
		if base := env.Get(variable); filepath.IsAbs(base) {
			return filepath.Join(base, "handoff-tui")
		}
		return filepath.Join(home, fallback, "handoff-tui")
	}
	c := Config{
		Settings: Defaults(), Env: env, Dir: dir,
		StateDir: folder("XDG_STATE_HOME", ".local/state"), CacheDir: folder("XDG_CACHE_HOME", ".cache"),
	}
	path := filepath.Join(folder("XDG_CONFIG_HOME", ".config"), "config.toml")
	c.File, c.Stamp = path, filestamp.Of(path)
	if err := decodeFile(path, &c.Settings); err != nil {
		return Config{}, err
	}
	if c.StallAfter < time.Second || c.ToolStallAfter < time.Second ||
		(c.RemoteEvery != 0 && c.RemoteEvery < time.Second) {
		return Config{}, fmt.Errorf(`%s: a duration is under one second: write it with its unit, such as "5m"`, path)
	}
	if c.HopMax < 0 {
		return Config{}, fmt.Errorf("%s: hop_max is negative: set it to a whole number", path)
	}
	for _, program := range []*string{&c.Claude, &c.CodexProgram} {
		if strings.HasPrefix(*program, "~/") {
			*program = c.Absolute(*program)
		}
	}
	if value := env.Get("ODIN_RELAY_HOP_MAX"); value != "" {
		var err error
		if c.HopMax, err = strconv.Atoi(value); err != nil || c.HopMax < 0 {
			return Config{}, fmt.Errorf("ODIN_RELAY_HOP_MAX is %q: set it to a whole number, or unset it", value)
		}
	}
	return c, nil
}

// Absolute resolves a path that the user typed.
func (c Config) Absolute(path string) string {
	path = files.ExpandHome(path, c.Env.Get("HOME"))
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.Dir, path)
}

// maxFile is the largest config file that is read.
const maxFile = 1 << 20

func decodeFile[T any](path string, into *T) error {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil && (!info.Mode().IsRegular() || info.Size() > maxFile) {
		return fmt.Errorf("%s is not a plain file of at most 1 MiB: replace or remove it", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return decode(path, string(data), into)
}

func decode[T any](name, text string, into *T) error {
	meta, err := toml.Decode(text, into)
	if err != nil {
		return fmt.Errorf("%s: %w; correct that line", name, err)
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		return fmt.Errorf("%s: %q is not a setting of this file: correct or remove it", name, unknown[0].String())
	}
	return nil
}
