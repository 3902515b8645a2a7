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
const layout = 5

// Folder is where values are cached. A read-only one gives what it has, and is never changed.
type Folder struct {
	Dir      string
	ReadOnly bool
}

// File is one cached value.
type File[T any] struct {
	Path     string
	readOnly bool
}

// For names the file of one kind for one subject, such as a repository.
func For[T any](in Folder, kind, subject string) File[T] {
	sum := sha256.Sum256([]byte(subject))
	return File[T]{Path: filepath.Join(in.Dir, fmt.Sprintf("%s-%d-%x.json", kind, layout, sum[:8])), readOnly: in.ReadOnly}
}

// Load gives the zero value for a file that is missing or corrupt.
func (f File[T]) Load() T {
	var value, none T
	if json.Unmarshal(f.LoadBytes(), &value) != nil {
		return none
	}
	return value
}

// LoadBytes is Load for a value that has an encoding of its own.
func (f File[T]) LoadBytes() []byte {
	data, _ := os.ReadFile(f.Path)
	return data
}

// Store replaces the value in one step.
func (f File[T]) Store(value T) {
	if data, err := json.Marshal(value); err == nil {
		f.StoreBytes(data)
	}
}

// StoreBytes is Store for a value that has an encoding of its own. Renameio would wait for the disk, which a cache is
// not worth.
func (f File[T]) StoreBytes(data []byte) {
	if f.readOnly {
		return
	}
	dir := filepath.Dir(f.Path)
	_ = os.MkdirAll(dir, 0o700)
	file, err := os.CreateTemp(dir, ".new-")
	if err != nil {
		return
	}
	_, err = file.Write(data)
	if file.Close() != nil || err != nil || os.Rename(file.Name(), f.Path) != nil {
		_ = os.Remove(file.Name())
	}
}

// Expire removes the files of one kind that have not been written for a while.
func (f Folder) Expire(kind string, age time.Duration) {
	if f.ReadOnly {
		return
	}
	entries, _ := os.ReadDir(f.Dir)
	for _, entry := range entries {
		path := filepath.Join(f.Dir, entry.Name())
		if strings.HasPrefix(entry.Name(), kind+"-") && time.Since(filestamp.Of(path).Time()) > age {
			_ = os.Remove(path)
		}
	}
}
