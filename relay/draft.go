package relay

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"handoff-tui/internal/config"
)

// DraftPath is where a text of the user's is kept until it has been used.
func DraftPath(cfg config.Config, name string) string {
	return filepath.Join(cfg.StateDir, "drafts", name)
}

// DraftFile gives a private file to edit, which starts as text unless it is already there.
func DraftFile(cfg config.Config, name, text string) (string, error) {
	path := DraftPath(cfg, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return path, os.WriteFile(path, []byte(text), 0o600)
	}
	return path, nil
}
