package monitor

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"handoff-tui/internal/config"
	"handoff-tui/internal/filestamp"
)

// cacheFile is a value shared with our other processes. Losing it costs time and nothing else, so its errors are
// dropped and it is not synced to the disk.
type cacheFile[T any] string

// cachePath names the file for one subject, such as a repository. The number changes with the files' layout.
func cachePath(cfg config.Config, kind, subject string) string {
	sum := sha256.Sum256([]byte(subject))
	return filepath.Join(cfg.CacheDir, fmt.Sprintf("%s-2-%x.json", kind, sum[:8]))
}

// expire removes the files of one kind that have not been written for a while.
func expire(cfg config.Config, kind string, age time.Duration) {
	entries, _ := os.ReadDir(cfg.CacheDir)
	for _, entry := range entries {
		if path := filepath.Join(
			cfg.CacheDir,
			entry.Name(),
		); strings.HasPrefix(entry.Name(), kind+"-") &&
			time.Since(filestamp.Of(path).Time()) > age {
			_ = os.Remove(path)
		}
	}
}

func (f cacheFile[T]) load() T {
	var value, none T
	if data, err := os.ReadFile(string(f)); err != nil || json.Unmarshal(data, &value) != nil {
		return none
	}
	return value
}

func (f cacheFile[T]) store(value T) {
	dir := filepath.Dir(string(f))
	_ = os.MkdirAll(dir, 0o700)
	file, err := os.CreateTemp(dir, ".new-")
	if err != nil {
		return
	}
	err = json.NewEncoder(file).Encode(value)
	if file.Close() != nil || err != nil || os.Rename(file.Name(), string(f)) != nil {
		_ = os.Remove(file.Name())
	}
}
