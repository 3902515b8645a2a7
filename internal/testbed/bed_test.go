package testbed_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"handoff-tui/internal/proc"
	"handoff-tui/internal/standin"
	"handoff-tui/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m, nil) }

func TestCloseLeavesNothing(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Script("linger", `echo $$ >"$HOME/pid.new" && mv "$HOME/pid.new" "$HOME/pid" && sleep 900`, "")
	id := bed.Start(bed.Repo, "lingering", "run:linger", "--allowedTools", "Bash")
	var tool int
	bed.Until("the tool runs", func() bool {
		text, _ := os.ReadFile(filepath.Join(bed.Home, "pid"))
		return json.Unmarshal(text, &tool) == nil
	})
	pids := []int{bed.DaemonPID(), bed.WorkerPID(id), tool}
	if err := bed.Close(); err != nil {
		t.Fatal(err)
	}
	for _, pid := range pids {
		bed.Until("every process is gone", func() bool { _, alive := proc.Inspect(pid); return !alive })
	}
	for _, path := range []string{bed.Home, filepath.Dir(bed.Socket())} {
		if _, err := os.Stat(path); err == nil {
			t.Errorf("%s is left", path)
		}
	}
}

func TestSeed(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	bed.Seed(42, 2, 3)
	states, dirs := map[string]int{}, map[string]bool{}
	for _, row := range bed.Rows("--all") {
		states[row.State]++
		dirs[row.Cwd] = true
	}
	if !maps.Equal(states, map[string]int{"done": 40, "working": 2}) || len(dirs) != 3+2 {
		t.Errorf("got %v in %d folders, want 40 done and 2 working in 3 repositories and 2 worktrees", states, len(dirs))
	}
}

func TestTheNameAloneDoesNotStartTheStandIn(t *testing.T) {
	t.Parallel()
	bed := testbed.New(t)
	if r := bed.Run(bed.Repo, "claude", "--version"); !strings.Contains(r.Stdout, standin.Version) {
		t.Errorf("with the marker: %+v", r)
	}
	bed.Env = slices.DeleteFunc(bed.Env, func(entry string) bool { return entry == standin.Marker })
	if r := bed.Run(bed.Repo, "claude", "--version"); r.Code == 0 || r.Stdout != "" {
		t.Errorf("without the marker: %+v", r)
	}
}
