package claude

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/text"
)

// Subagents reads the subagents beside a transcript. Those in known that have finished are not read again.
func (*Backend) Subagents(transcript string, known []agent.Subagent) []agent.Subagent {
	dir := filepath.Join(strings.TrimSuffix(transcript, ".jsonl"), "subagents")
	entries, _ := os.ReadDir(dir)
	var agents []agent.Subagent
	for _, entry := range entries {
		stem, ok := strings.CutSuffix(entry.Name(), ".meta.json")
		if !ok {
			continue
		}
		log := filepath.Join(dir, stem+".jsonl")
		if i := slices.IndexFunc(known, func(a agent.Subagent) bool { return a.Finished && a.Transcript == log }); i >= 0 {
			agents = append(agents, known[i])
			continue
		}
		path := filepath.Join(dir, entry.Name())
		stamp := filestamp.Of(path)
		meta, _ := decodeFile[struct {
			AgentType, Description, Model string
			Finished                      bool
		}](path, stamp)
		agents = append(agents, agent.Subagent{
			Type: text.Summary(
				meta.AgentType,
			),
			Description: text.Summary(meta.Description),
			Model:       text.Summary(meta.Model),
			Finished:    meta.Finished,
			Written:     time.Unix(0, max(stamp.Modified, filestamp.Of(log).Modified)),
			Transcript:  log,
		})
	}
	return agents
}
