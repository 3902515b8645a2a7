package debuglog

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	maxSize  = 4 << 20 // of one file
	maxFiles = 10

	// olderSuffix marks the earlier part of a log that has outgrown one file.
	olderSuffix = ".1"
)

// Start makes a new log file in the state folder, sends slog's default logger to it, and returns its path. Each record
// is written at once, so there is nothing to flush or close.
func Start(stateDir string) (path string, err error) {
	name := fmt.Sprintf("%s-%d.log", time.Now().UTC().Format("20060102T150405Z"), os.Getpid())
	f := &rotatingFile{path: filepath.Join(stateDir, "debug", name)}
	if err := f.open(); err != nil {
		return "", fmt.Errorf("the debug log cannot be written (%w): make %s writable, or set XDG_STATE_HOME",
			err, stateDir)
	}
	slog.SetDefault(slog.New(newHandler(f)))
	return f.path, nil
}

// rotatingFile needs no lock, since the handler makes one write at a time.
type rotatingFile struct {
	path string
	file *os.File
	size int
}

func (f *rotatingFile) Write(record []byte) (int, error) {
	if f.size+len(record) > maxSize {
		_ = f.file.Close()
		_ = os.Rename(f.path, f.path+olderSuffix) // if that fails, open empties the file
		if err := f.open(); err != nil {
			return 0, err
		}
	}
	f.size += len(record)
	return f.file.Write(record)
}

func (f *rotatingFile) open() error {
	dir := filepath.Dir(f.path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	prune(dir, maxFiles-1)
	file, err := os.OpenFile(f.path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	f.file, f.size = file, 0
	return nil
}

// prune keeps the files that were written last, so that a long run's log outlasts those of later, short runs.
func prune(dir string, keep int) {
	entries, _ := os.ReadDir(dir)
	var logs []os.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			logs = append(logs, info)
		}
	}
	slices.SortStableFunc(logs, func(a, b os.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	for _, info := range logs[:max(len(logs)-keep, 0)] {
		_ = os.Remove(filepath.Join(dir, info.Name()))
	}
}
