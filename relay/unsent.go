package relay

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/google/renameio/v2"

	"handoff-tui/internal/config"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/secret"
)

const (
	dashboardPrefix = "typed-"
	// sharedTaskFile is where the dashboards of earlier releases kept a task.
	sharedTaskFile = "task.md"
)

// UnsentText is the path of a private file that keeps a task or a message which has not been sent.
type UnsentText string

// DashboardTask is the file in which this process keeps what is typed in it.
func DashboardTask(cfg config.Config) UnsentText {
	self, _ := proc.Inspect(os.Getpid())
	return UnsentText(DraftPath(cfg, fmt.Sprintf("%s%d-%s.md", dashboardPrefix, os.Getpid(), self.Start)))
}

// TakeLeftTasks moves into that file the tasks that dashboards have left at their end, and gives them.
func TakeLeftTasks(cfg config.Config) string {
	var left []UnsentText
	var texts []string
	entries, _ := os.ReadDir(DraftPath(cfg, ""))
	for _, entry := range entries {
		if !isLeftTask(entry.Name()) {
			continue
		}
		path := DraftPath(cfg, entry.Name())
		if data, err := handoff.ReadFile(path); err == nil { // one that cannot be read has to stay
			left, texts = append(left, UnsentText(path)), append(texts, strings.TrimSpace(handoff.Decode(data)))
		}
	}
	tasks := strings.TrimSpace(strings.Join(texts, "\n\n"))
	if tasks != "" && DashboardTask(cfg).Save(cfg, tasks) == nil {
		for _, file := range left {
			_ = file.Save(cfg, "") // at worst it is offered again
		}
	}
	return tasks
}

func isLeftTask(name string) bool {
	owner, ofDashboard := strings.CutPrefix(strings.TrimSuffix(name, ".md"), dashboardPrefix)
	if !ofDashboard {
		return name == sharedTaskFile
	}
	number, start, _ := strings.Cut(owner, "-")
	pid, _ := strconv.Atoi(number)
	_, open := proc.Alive(pid, start)
	return !open
}

// NewUnsentText names a file that no other text has.
func NewUnsentText(cfg config.Config) UnsentText {
	return UnsentText(DraftPath(cfg, "stdin-"+ledger.NewKey()+".md"))
}

// Save keeps a text, with its tokens masked. With "" it keeps none.
func (f UnsentText) Save(cfg config.Config, text string) error {
	if cfg.ReadOnly {
		return ErrReadOnly
	}
	path := string(f)
	if text == "" {
		return os.RemoveAll(path)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(secret.Mask(text)), 0o600, renameio.WithTempDir(filepath.Dir(path)))
}
