package claude

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/text"
)

// Sizes in tokens.
const (
	smallWindow    = 200_000 // of older models, and assumed for one that is not known
	largeWindow    = 1_000_000
	defaultWindow  = 400_000 // in which a model with the large window is compacted
	smallestWindow = 100_000 // that the CLI lets anyone choose
	outputReserve  = 20_000
	spare          = 13_000
	overshoot      = 60_000 // how far one step can carry a conversation past the point before it is compacted
)

const (
	windowVariable  = "CLAUDE_CODE_AUTO_COMPACT_WINDOW"
	percentVariable = "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"
	smallVariable   = "CLAUDE_CODE_DISABLE_1M_CONTEXT"
	largeSuffix     = "[1m]"
	headReach       = 256 << 10 // the record that names the model lies within this many bytes of a transcript's start
)

// CompactsAt is the size at which the CLI would compact a conversation. The server can move that point and no file says
// so, and therefore a compaction that was seen overrules the estimate.
func (b *Backend) CompactsAt(s *agent.Session, log *agent.Activity) int {
	if log.Model == "" {
		return 0
	}
	settings := b.settingsOf(s)
	limit := smallWindow
	if log.Context > smallWindow || (settings.variable(smallVariable) == "" && hasLargeWindow(log)) {
		limit = largeWindow
	}
	window := defaultWindow
	if chosen := settings.window(); chosen > 0 {
		window = max(chosen, smallestWindow)
	}
	usable := min(window, limit) - outputReserve
	point := usable - spare
	if percent, _ := strconv.ParseFloat(settings.variable(percentVariable), 64); percent > 0 && percent < 100 {
		point = min(point, max(int(float64(usable)*percent/100), 1))
	}
	explained := log.CompactedAt >= point && log.CompactedAt <= point+overshoot
	if log.CompactedAt > 0 && !explained {
		return log.CompactedAt
	}
	return point
}

var modelGeneration = regexp.MustCompile(`claude-[a-z]+-(\d+)`)

func hasLargeWindow(log *agent.Activity) bool {
	const firstLargeGeneration = 5
	if match := modelGeneration.FindStringSubmatch(log.Model); match != nil {
		if generation, _ := strconv.Atoi(match[1]); generation >= firstLargeGeneration {
			return true
		}
	}
	id := log.ModelID
	if id == "" {
		id = firstModelID(log.Path)
	}
	return strings.HasSuffix(strings.ToLower(id), largeSuffix) && strings.Contains(id, log.Model)
}

// firstModelID is the model as it was asked for when the conversation began, or "".
func firstModelID(transcript string) string {
	file, err := os.Open(transcript)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, headReach))
	for line := range strings.Lines(string(head)) {
		if strings.Contains(line, `"modelId"`) {
			if id := gjson.Get(line, modelIDPath).Str; id != "" {
				return text.Summary(id)
			}
		}
	}
	return ""
}

const modelIDPath = "attachment.identity.modelId"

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
