package claude

import (
	"io/fs"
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
	dir := subagentFolder(transcript)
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
			Type:        text.Summary(meta.AgentType),
			Description: text.Summary(meta.Description),
			Model:       text.Summary(meta.Model),
			Finished:    meta.Finished,
			Written:     time.Unix(0, max(stamp.Modified, filestamp.Of(log).Modified)),
			Transcript:  log,
		})
	}
	return agents
}

// sessionFolder holds the subagents and the long outputs of a transcript. A subagent shares that of its session.
func sessionFolder(transcript string) string {
	if dir := filepath.Dir(transcript); filepath.Base(dir) == "subagents" {
		return filepath.Dir(dir)
	}
	return strings.TrimSuffix(transcript, ".jsonl")
}

func subagentFolder(transcript string) string {
	return filepath.Join(sessionFolder(transcript), "subagents")
}

// subagentLog is the transcript of the subagent with this id, or "".
func subagentLog(transcript, id string) string {
	if !validID(id) {
		return ""
	}
	path := filepath.Join(subagentFolder(transcript), "agent-"+id+".jsonl")
	if !filestamp.Of(path).Exists() {
		return ""
	}
	return path
}

// subagentOf is the id of the subagent that a call has started, or "". It serves while no result names that id.
func subagentOf(transcript, call string) string {
	dir := subagentFolder(transcript)
	names, _ := fs.Glob(os.DirFS(dir), "agent-*.meta.json")
	for _, name := range names {
		path := filepath.Join(dir, name)
		meta, _ := decodeFile[struct{ ToolUseID string }](path, filestamp.Of(path))
		if meta.ToolUseID == call {
			return strings.TrimSuffix(strings.TrimPrefix(name, "agent-"), ".meta.json")
		}
	}
	return ""
}
