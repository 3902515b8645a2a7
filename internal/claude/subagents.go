package claude

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/filestamp"
)

// Subagent is an agent that a session started.
type Subagent struct {
	Type, Description, Model string
	Finished                 bool
	Written                  time.Time
	Transcript               string
}

// Subagents reads the subagents beside a transcript. Those in known that have finished are not read again.
func Subagents(transcript string, known []Subagent) []Subagent {
	dir := filepath.Join(strings.TrimSuffix(transcript, ".jsonl"), "subagents")
	entries, _ := os.ReadDir(dir)
	var agents []Subagent
	for _, entry := range entries {
		stem, ok := strings.CutSuffix(entry.Name(), ".meta.json")
		if !ok {
			continue
		}
		log := filepath.Join(dir, stem+".jsonl")
		if i := slices.IndexFunc(known, func(a Subagent) bool { return a.Finished && a.Transcript == log }); i >= 0 {
			agents = append(agents, known[i])
			continue
		}
		path := filepath.Join(dir, entry.Name())
		stamp := filestamp.Of(path)
		meta, _ := decodeFile[struct {
			AgentType, Description, Model string
			Finished                      bool
		}](path, stamp)
		agents = append(agents, Subagent{
			Type: summary(
				meta.AgentType,
			),
			Description: summary(meta.Description),
			Model:       summary(meta.Model),
			Finished:    meta.Finished,
			Written:     time.Unix(0, max(stamp.Modified, filestamp.Of(log).Modified)),
			Transcript:  log,
		})
	}
	return agents
}
