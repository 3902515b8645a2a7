package claude

import (
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/agent"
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
