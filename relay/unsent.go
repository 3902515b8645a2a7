package relay

import (
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"handoff-tui/internal/config"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/secret"
)

// UnsentTask is the path of a private file that keeps a task which has not been launched.
type UnsentTask string

// DashboardTask is the file in which the dashboards keep what is typed in them.
func DashboardTask(cfg config.Config) UnsentTask { return UnsentTask(draftPath(cfg, "task.md")) }

// NewUnsentTask names a file that no other task has.
func NewUnsentTask(cfg config.Config) UnsentTask {
	return UnsentTask(draftPath(cfg, "task-"+ledger.NewKey()+".md"))
}

// Read gives "" if no task is kept.
func (f UnsentTask) Read() string {
	data, _ := handoff.ReadFile(string(f))
	return handoff.Decode(data)
}

// Save keeps a task, with its tokens masked. With "" it keeps none.
func (f UnsentTask) Save(cfg config.Config, task string) error {
	if cfg.ReadOnly {
		return ErrReadOnly
	}
	path := string(f)
	if task == "" {
		return os.RemoveAll(path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(secret.Mask(task)), 0o600, renameio.WithTempDir(filepath.Dir(path)))
}

func draftPath(cfg config.Config, name string) string {
	return filepath.Join(cfg.StateDir, "drafts", name)
}
