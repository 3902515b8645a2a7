package activity

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/renameio/v2"

	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
)

const (
	// MaxSize is the most bytes that the log takes. When it is full, its older half is dropped.
	MaxSize = 512 << 10
	// lockTimeout keeps a writer that has been suspended from holding up the others for good.
	lockTimeout = 5 * time.Second
)

// Log is the activity of one config folder.
type Log struct {
	dir      string
	locks    ledger.Ledger
	readOnly bool
}

// For gives the log that belongs to a config.
func For(cfg config.Config) Log {
	return Log{dir: cfg.SupervisorDir(), locks: ledger.Ledger(cfg.StateDir), readOnly: cfg.ReadOnly}
}

// Path is the log's file.
func (l Log) Path() string { return filepath.Join(l.dir, "activity.jsonl") }

// Read gives the entries, oldest first. Their texts are safe for a terminal.
func (l Log) Read() ([]Entry, error) {
	data, err := l.tail(MaxSize)
	entries := decode(data)
	// An action is logged once it has ended, and so after its first effects.
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.At.Compare(b.At) })
	return entries, err
}

// Append adds entries, also under a context that has ended. With --read-only it does nothing.
func (l Log) Append(ctx context.Context, entries ...Entry) error {
	if l.readOnly || len(entries) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lockTimeout)
	defer cancel()
	unlock, err := l.locks.Lock(ctx, l.Path())
	if err != nil {
		return fmt.Errorf("the activity log cannot be locked: %w", err)
	}
	defer unlock()
	stored, err := l.tail(MaxSize + 1)
	if err != nil {
		return err
	}
	added, err := encode(stored, entries)
	if err != nil || len(added) == 0 {
		return err
	}
	if err := l.write(stored, added); err != nil {
		return fmt.Errorf("the activity log cannot be written (%w): make %s writable, or free some space", err, l.dir)
	}
	return nil
}

// Note is Append for a caller whose work must not fail for want of an entry.
func (l Log) Note(ctx context.Context, entries ...Entry) {
	if err := l.Append(ctx, entries...); err != nil {
		slog.Debug("activity not logged", "err", err)
	}
}

// encode numbers the entries that the log lacks, and gives their lines.
func encode(stored []byte, entries []Entry) ([]byte, error) {
	var lines bytes.Buffer
	seq := lastSeq(stored)
	for _, e := range entries {
		if e.Key != "" && (hasKey(stored, e.Key) || hasKey(lines.Bytes(), e.Key)) {
			continue
		}
		e = e.masked()
		seq++
		e.Seq = seq
		e.At = cmp.Or(e.At, time.Now()).UTC()
		if err := json.NewEncoder(&lines).Encode(e); err != nil {
			return nil, err
		}
	}
	return lines.Bytes(), nil
}

func (l Log) write(stored, added []byte) error {
	if err := os.MkdirAll(l.dir, 0o700); err != nil {
		return err
	}
	if torn := len(stored) > 0 && !bytes.HasSuffix(stored, []byte("\n")); torn {
		added = slices.Concat([]byte("\n"), added)
	}
	if len(stored)+len(added) > MaxSize {
		all := slices.Concat(stored, added)
		_, kept, _ := bytes.Cut(all[len(all)-MaxSize/2:], []byte("\n"))
		return renameio.WriteFile(l.Path(), kept, 0o600, renameio.WithTempDir(l.dir))
	}
	file, err := os.OpenFile(l.Path(), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(added)
	return errors.Join(err, file.Close())
}

// tail reads at most so many bytes from the end of the log.
func (l Log) tail(limit int64) ([]byte, error) {
	file, err := os.Open(l.Path())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, l.unreadable(err)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, l.unreadable(err)
	}
	data := make([]byte, min(info.Size(), limit))
	if _, err := file.ReadAt(data, info.Size()-int64(len(data))); err != nil {
		return nil, l.unreadable(err)
	}
	return data, nil
}

func (l Log) unreadable(err error) error {
	return fmt.Errorf("the activity log cannot be read (%w): make %s a readable file, or remove it", err, l.Path())
}

// decode passes over each line that is not an entry.
func decode(data []byte) []Entry {
	var entries []Entry
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte("\ufeff"))) {
		var e Entry
		if json.Unmarshal(line, &e) == nil && e.Seq > 0 {
			entries = append(entries, e.printable())
		}
	}
	return entries
}

// hasKey decodes only the lines that mention the key.
func hasKey(data []byte, key string) bool {
	quoted, _ := json.Marshal(key)
	for line := range bytes.Lines(data) {
		if bytes.Contains(line, quoted) && slices.ContainsFunc(decode(line), func(e Entry) bool { return e.Key == key }) {
			return true
		}
	}
	return false
}

// lastSeq is the number of the last entry that is whole, or 0.
func lastSeq(data []byte) int {
	for len(data) > 0 {
		start := bytes.LastIndexByte(data[:len(data)-1], '\n') + 1
		if last := decode(data[start:]); len(last) > 0 {
			return last[0].Seq
		}
		data = data[:start]
	}
	return 0
}
