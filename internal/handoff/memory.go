package handoff

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"handoff-tui/ansi"
	"handoff-tui/internal/handoff/markdown"
)

// IndexFile lists the memory records of all agents, from the root of the main worktree.
const IndexFile = MemoryDir + "/HANDOFFS.md"

// Record identifies a memory record.
type Record struct {
	Agent    string
	Sequence int
}

// ReadIndex gives the summary of each memory record of a repository.
func ReadIndex(mainRoot string) map[Record]string {
	data, _ := ReadFile(filepath.Join(mainRoot, IndexFile))
	index := map[Record]string{}
	for line := range strings.Lines(Decode(data)) {
		number, rest, _ := strings.Cut(strings.TrimLeft(line, "-*[ "), "] ")
		who, summary, ok := strings.Cut(rest, ") — ")
		sequence, err := strconv.Atoi(number)
		if stamp := strings.LastIndex(who, " ("); ok && err == nil && stamp >= 0 {
			index[Record{who[:stamp], sequence}] = summary
		}
	}
	return index
}

func (h *Handoff) takeIndexTitle(index map[Record]string) {
	if summary := markdown.Statement(index[Record{h.Agent, h.Sequence}]); summary != "" {
		h.Title = summary
	}
}

// Numbered reads the number in the name of a record or journal entry. Other files such as 0002.md.bak have none.
func Numbered(name string) (int, bool) {
	digits, ok := strings.CutSuffix(name, ".md")
	n, err := strconv.ParseUint(digits, 10, 31)
	return int(n), ok && err == nil
}

// Presence is an agent's own note that it is at work. It is no proof of life.
type Presence struct {
	Agent string
	Seen  time.Time
}

// Present lists the agents that have left such a note, the newest first.
func Present(mainRoot string) []Presence {
	var present []Presence
	active := os.DirFS(filepath.Join(mainRoot, MemoryDir, "active"))
	_ = fs.WalkDir(active, ".", func(name string, entry fs.DirEntry, err error) error {
		if agent, ok := strings.CutSuffix(name, ".json"); ok && err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				present = append(present, Presence{Agent: ansi.Line(agent), Seen: info.ModTime()})
			}
		}
		return nil
	})
	slices.SortStableFunc(present, func(a, b Presence) int { return b.Seen.Compare(a.Seen) })
	return present
}
