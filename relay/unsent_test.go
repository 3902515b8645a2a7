package relay

import (
	"errors"
	"os"
	"testing"

	"handoff-tui/internal/config"
)

func TestOnlyTheTasksOfDashboardsThatHaveEndedAreTakenOver(t *testing.T) {
	cfg := config.Config{StateDir: t.TempDir()}
	keep := func(name, task string) error { return UnsentText(DraftPath(cfg, name)).Save(cfg, task) }
	if err := errors.Join(
		DashboardTask(cfg).Save(cfg, "Still typed"),
		NewUnsentText(cfg).Save(cfg, "From stdin"),
	); err != nil {
		t.Fatal(err)
	}
	if got := TakeLeftTasks(cfg); got != "" {
		t.Errorf("%q is taken", got)
	}
	if err := errors.Join(keep("task.md", "Of an earlier release"), keep("typed-4194305-1.md", "Killed")); err != nil {
		t.Fatal(err)
	}
	const want = "Of an earlier release\n\nKilled"
	got := TakeLeftTasks(cfg)
	if kept, _ := os.ReadFile(string(DashboardTask(cfg))); got != want || string(kept) != want {
		t.Errorf("%q is taken, and %q is kept", got, kept)
	}
	if again := TakeLeftTasks(cfg); again != "" {
		t.Errorf("%q is taken twice", again)
	}
}

func TestALeftTaskThatCannotBeReadIsNotDeleted(t *testing.T) {
	cfg := config.Config{StateDir: t.TempDir()}
	unreadable := DraftPath(cfg, "typed-4194305-1.md")
	if err := errors.Join(
		UnsentText(DraftPath(cfg, "typed-4194305-2.md")).Save(cfg, "Killed"),
		os.Symlink("on-a-disk-that-is-not-mounted", unreadable),
	); err != nil {
		t.Fatal(err)
	}
	got := TakeLeftTasks(cfg)
	if _, err := os.Lstat(unreadable); err != nil || got != "Killed" {
		t.Errorf("%q is taken, and of the other: %v", got, err)
	}
}
