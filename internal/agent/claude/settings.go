package claude

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/text"
)

// sessionSettings is what a session was configured with, as far as files and our own environment tell.
type sessionSettings struct {
	flags  []string
	layers []gjson.Result // settings files, the strongest first
	getenv func(string) string
}

func (b *Backend) settingsOf(s *agent.Session) sessionSettings {
	settings := sessionSettings{flags: b.flagsOf(s), getenv: b.Env.Get}
	dir := cmp.Or(s.LaunchDir, s.Dir)
	paths := []string{
		filepath.Join(dir, ".claude", "settings.local.json"),
		filepath.Join(dir, ".claude", "settings.json"),
		b.Home.Path("settings.json"),
	}
	if given := flagValue(settings.flags, settingsFlag); strings.HasPrefix(given, "{") {
		settings.layers = append(settings.layers, gjson.Parse(given))
	} else if given != "" {
		if !filepath.IsAbs(given) {
			given = filepath.Join(dir, given)
		}
		paths = append([]string{given}, paths...)
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() <= maxFile {
			data, _ := os.ReadFile(path)
			settings.layers = append(settings.layers, gjson.Parse(strings.TrimPrefix(string(data), "\ufeff")))
		}
	}
	return settings
}

func (s sessionSettings) get(key string) string {
	for _, layer := range s.layers {
		if value := layer.Get(key); value.Exists() {
			return value.String()
		}
	}
	return ""
}

func (s sessionSettings) variable(name string) string {
	return cmp.Or(s.get("env."+name), s.getenv(name))
}

// window is the compaction window that the user chose, or 0.
func (s sessionSettings) window() int {
	for _, value := range []string{
		s.variable(windowVariable), flagValue(s.flags, "--autocompact"), s.get("autoCompactWindow"),
	} {
		if tokens, ok := text.ParseTokens(value); ok {
			return tokens
		}
	}
	return 0
}

// flagsOf is the command line of a job's process. It may hold tokens, so it is read when needed and is never kept.
func (b *Backend) flagsOf(s *agent.Session) []string {
	path := b.Home.Path("jobs", s.ID, "state.json")
	job, _ := decodeFile[struct{ RespawnFlags []string }](path, filestamp.Of(path))
	return job.RespawnFlags
}

// flagValue is the last value of a flag in a command line, or "".
func flagValue(args []string, flag string) string {
	var value string
	for i, arg := range args {
		if joined, ok := strings.CutPrefix(arg, flag+"="); ok {
			value = joined
		} else if arg == flag && i+1 < len(args) {
			value = args[i+1]
		}
	}
	return value
}
