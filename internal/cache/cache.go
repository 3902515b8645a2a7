// Package cache shares values among our processes. Losing one costs time and nothing else, so errors are dropped and
// nothing is synced to the disk.
package cache

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"handoff-tui/internal/filestamp"
)

// layout changes whenever a cached type does.
const layout = 4

// File is the path of one cached value.
type File[T any] string

// For names the file of one kind for one subject, such as a repository.
func For[T any](dir, kind, subject string) File[T] {
	sum := sha256.Sum256([]byte(subject))
	return File[T](filepath.Join(dir, fmt.Sprintf("%s-%d-%x.json", kind, layout, sum[:8])))
}

// Load gives the zero value for a file that is missing or corrupt.
func (f File[T]) Load() T {
	var value, none T
	if data, err := os.ReadFile(string(f)); err != nil || json.Unmarshal(data, &value) != nil {
		return none
	}
	return value
}

// Store replaces the value in one step. Renameio would wait for the disk, which a cache is not worth.
func (f File[T]) Store(value T) {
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

// Expire removes the files of one kind that have not been written for a while.
func Expire(dir, kind string, age time.Duration) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if strings.HasPrefix(entry.Name(), kind+"-") && time.Since(filestamp.Of(path).Time()) > age {
			_ = os.Remove(path)
		}
	}
}
