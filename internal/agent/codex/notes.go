package codex

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/renameio/v2"
)

// note is what we store of a thread that we have launched or acted on, and that Codex cannot tell us. It also lets the
// thread be listed while no daemon runs.
type note struct {
	Name    string    `json:"name,omitempty"`
	Dir     string    `json:"dir"`
	Rollout string    `json:"rollout"`
	Created time.Time `json:"created"`
	Marker  string    `json:"marker,omitempty"` // see agent.Launch

	// Codex logs a stop and a denial alike, and nothing at all for a turn that was already dead.
	StoppedTurn string `json:"stopped_turn,omitempty"`
	DeniedTurn  string `json:"denied_turn,omitempty"`
	DeniedCall  string `json:"denied_call,omitempty"`

	Removed bool `json:"removed,omitempty"` // while no daemon was there to archive it
}

// notes is the folder that has a file for each note.
type notes string

func notesIn(stateDir string, home Home) notes {
	sum := sha256.Sum256([]byte(home))
	return notes(filepath.Join(stateDir, "codex", fmt.Sprintf("%x", sum[:8])))
}

func (n notes) path(id string) string { return filepath.Join(string(n), id+".json") }

// get gives the zero value for a note that is missing or corrupt.
func (n notes) get(id string) note {
	var stored note
	if data, err := os.ReadFile(n.path(id)); err != nil || json.Unmarshal(data, &stored) != nil {
		return note{}
	}
	return stored
}

func (n notes) ids() []string { return idsIn(string(n), ".json") }

func (n notes) put(id string, stored note) error {
	data, err := json.Marshal(stored)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(string(n), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(n.path(id), data, 0o600, renameio.WithTempDir(string(n)))
}

// idsIn lists the files of a folder that are named after a thread.
func idsIn(dir, suffix string) []string {
	entries, _ := os.ReadDir(dir)
	var ids []string
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), suffix); ok && validID(id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// noteOf is a thread's note, or what its rollout tells in place of one.
func (b *Backend) noteOf(id string) note {
	if stored := b.notes.get(id); stored.Rollout != "" {
		return stored
	}
	found, _ := b.home.describe(id)
	return found
}

func (b *Backend) amend(id string, change func(*note)) error {
	stored := b.noteOf(id)
	change(&stored)
	return b.notes.put(id, stored)
}
