package supervise

import (
	"context"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/google/renameio/v2"

	"handoff-tui/internal/config"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/ledger"
)

// lockTimeout keeps a process that has been suspended under a lock from holding up the others for good.
const lockTimeout = 3 * time.Second

// stored is a value that all supervisors of a config folder share through a file. Where that cannot be written the
// value lives on in memory, since a full disk must not keep the sessions from being saved.
type stored[T any] struct {
	path  string
	locks ledger.Ledger

	mu    sync.Mutex
	stamp filestamp.Stamp
	value T
}

func newStored[T any](cfg config.Config, name string) *stored[T] {
	return &stored[T]{path: filepath.Join(cfg.SupervisorDir(), name), locks: ledger.Ledger(cfg.StateDir)}
}

// read shows the present value to a function, which must not keep it.
func (s *stored[T]) read(look func(*T)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.load()
	look(&s.value)
}

// update changes the value under a lock, and writes it if the function reports a change.
func (s *stored[T]) update(ctx context.Context, change func(*T) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lockTimeout)
	defer cancel()
	if unlock, err := s.locks.Lock(ctx, s.path); err == nil {
		defer unlock()
	}
	s.load()
	if !change(&s.value) {
		return
	}
	if err := s.save(); err != nil {
		slog.Debug("supervisor's state not saved", "path", s.path, "err", err)
	}
}

// load keeps the value that it has if the file is missing or damaged.
func (s *stored[T]) load() {
	stamp := filestamp.Of(s.path)
	if stamp == s.stamp {
		return
	}
	s.stamp = stamp
	var value T
	if data, err := os.ReadFile(s.path); err == nil && json.Unmarshal(data, &value) == nil {
		s.value = value
	}
}

func (s *stored[T]) save() error {
	data, err := json.Marshal(&s.value)
	if err != nil {
		return err
	}
	dir := filepath.Dir(s.path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	err = renameio.WriteFile(s.path, data, 0o600, renameio.WithTempDir(dir))
	s.stamp = filestamp.Of(s.path)
	return err
}
