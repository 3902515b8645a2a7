package codex

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/tidwall/gjson"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m, nil) }

const (
	threadID = "01a2e16c-419d-7960-8175-3f30a0abb8a5"
	started  = `{"type":"event_msg","payload":{"type":"task_started","turn_id":"1"}}` + "\n"
)

func write(t testing.TB, path, text string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
		t.Fatal(err)
	}
}

// scratch is a backend with no program and empty folders.
func scratch(t testing.TB) *Backend {
	return New(config.Config{Env: proc.Env{"HOME=" + t.TempDir()}, StateDir: t.TempDir()})
}

func TestAStoredNoteOpensWhole(t *testing.T) {
	stored := notes("testdata/notes")
	want, _ := os.ReadFile(stored.path(threadID))
	if got, _ := json.Marshal(stored.get(threadID)); string(got)+"\n" != string(want) {
		t.Errorf("it opens as %s", got)
	}
}

func TestTheNearestEntryDecidesWhetherALaunchIsTrusted(t *testing.T) {
	entry := func(dir, level string) string { return fmt.Sprintf("[projects.%q]\ntrust_level = %q\n", dir, level) }
	plain := git.Checkout{Top: "/srv/shop", GitDir: "/srv/shop/.git", Common: "/srv/shop/.git"}
	bare := git.Checkout{Top: "/srv/w", GitDir: "/srv/shop.git/worktrees/w", Common: "/srv/shop.git", Bare: true}
	fresh := agent.Launch{Dir: "/srv/shop/new", Repo: plain, NewWorktree: true}
	for _, c := range []struct {
		config  string
		launch  agent.Launch
		refusal string
	}{
		{entry("/srv/shop", "trusted"), fresh, ""},
		{"\ufeff" + strings.ReplaceAll(entry("/srv/shop", "trusted"), "\n", "\r\n"), fresh, ""},
		{"", fresh, "run `codex` in /srv/shop once"},
		{entry("/srv", "trusted"), fresh, "not trusted"},
		{entry("/srv/shop", "trusted") + entry("/srv/shop/new", "untrusted"), fresh, "marked as not trusted"},
		{entry("/srv/w", "trusted"), agent.Launch{Dir: "/srv/w/api", Repo: bare}, ""},
		{entry("/srv/shop.git", "trusted"), agent.Launch{Dir: "/srv/new", Repo: bare, NewWorktree: true}, ""},
		{entry("/srv/w", "trusted"), agent.Launch{Dir: "/srv/new", Repo: bare, NewWorktree: true}, ""},
		{entry("/srv", "trusted"), agent.Launch{Dir: "/srv/new", Repo: bare, NewWorktree: true}, "`codex` in /srv/w once"},
		{entry("/srv", "trusted"), agent.Launch{Dir: "/srv/notes"}, "run `codex` in /srv/notes"},
		{"[projects", fresh, "cannot be read"},
	} {
		b := scratch(t)
		write(t, b.home.Path("config.toml"), c.config)
		why := b.Refusal(c.launch)
		if (why == nil) != (c.refusal == "") || (why != nil && !strings.Contains(why.Error(), c.refusal)) {
			t.Errorf("%q in %s gives %v", c.config, c.launch.Dir, why)
		}
	}
}

func TestCommitFoldersNeverHoldAnotherBranch(t *testing.T) {
	b := scratch(t)
	b.settings.Commits = true
	write(t, b.home.Path("config.toml"), "[sandbox_workspace_write]\nwritable_roots = [\"/cache\"]\n")
	repo := git.Checkout{Top: "/r", GitDir: "/r/.git", Common: "/r/.git"}
	own := agent.Launch{Dir: "/r/w", Branch: "handoff/w/work", Repo: repo, NewWorktree: true}
	const want = "[/cache /r/.git/worktrees/w /r/.git/objects " +
		"/r/.git/refs/heads/handoff/w /r/.git/logs/refs/heads/handoff/w]"
	if got := fmt.Sprint(b.startParams(own)["config"]); !strings.Contains(got, want) {
		t.Errorf("it opens %s", got)
	}
	for name, change := range map[string]func(*agent.Launch){
		"a shared folder of refs": func(l *agent.Launch) { l.Branch = "feat/w" },
		"no folder of refs":       func(l *agent.Launch) { l.Branch = "work" },
		"the main checkout":       func(l *agent.Launch) { l.NewWorktree = false },
		"research":                func(l *agent.Launch) { l.NoEditing = true },
		"a read-only sandbox":     func(l *agent.Launch) { l.PermissionMode = readOnly },
	} {
		launch := own
		change(&launch)
		if params := b.startParams(launch); params["config"] != nil || params["sandbox"] == workspaceWrite {
			t.Errorf("%s gets %v", name, params)
		}
	}
}

func TestOnlyAPidFileOfThisBootWithNoRestartUnderWayIsACrash(t *testing.T) {
	b := scratch(t)
	crashed := func(boot string) bool {
		const file = `{"pid": %d, "processStartTime": "x", "processIdentity": {"bootId": %q, "startTicks": 1}}`
		write(t, filepath.Join(b.home.daemonDir(), "daemon.pid"), fmt.Sprintf(file, 1<<22+1, boot))
		p := b.NewProbe().Process()
		return p.Present && !p.Alive
	}
	if !crashed(bootID()) || (bootID() != "" && crashed("an earlier one")) {
		t.Error("a crash and a reboot are not told apart")
	}
	write(t, b.home.recoveryFile(), "[]")
	if crashed(bootID()) {
		t.Error("a graceful restart is taken for a crash")
	}
}

func TestADaemonThatAcceptsAndSaysNothingIsGivenUpOn(t *testing.T) {
	b := scratch(t)
	socket, link := filepath.Join(os.TempDir(), "silent"), b.home.Path("app-server-control", "app-server-control.sock")
	listener, err := net.Listen("unix", socket)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(socket, link)); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	if err := b.Stop(t.Context(), threadID); !errors.Is(err, errSilent) {
		t.Errorf("a stop gives %v", err)
	}
}

func TestOldConversationsAreNoSessionsUnlessTheyHaveAWorktree(t *testing.T) {
	bed := testbed.New(t)
	worktree := filepath.Join(bed.Home, "linked")
	bed.Git(bed.Repo, "worktree", "add", "-q", worktree)
	old, unloaded := time.Now().Add(-2*listedFor).Unix(), status{Type: notLoaded}
	var listed []bool
	for _, candidate := range []thread{
		{Cwd: bed.Repo, UpdatedAt: old, Status: unloaded},
		{Cwd: bed.Repo, UpdatedAt: old, Status: status{Type: idle}},
		{Cwd: bed.Repo, UpdatedAt: time.Now().Unix(), Status: unloaded},
		{Cwd: worktree, UpdatedAt: old, Status: unloaded},
	} {
		listed = append(listed, worthListing(candidate, false))
	}
	if !slices.Equal(listed, []bool{false, true, true, true}) {
		t.Errorf("listed: %v", listed)
	}
}

// BenchmarkIdlePass is what a pass costs more when Codex is absent or unused.
func BenchmarkIdlePass(b *testing.B) {
	backend := scratch(b)
	registry, probe := backend.NewRegistry(), backend.NewProbe()
	registry.Read(true, false)
	b.ReportAllocs()
	for b.Loop() {
		registry.Read(false, probe.Process().Alive)
		registry.SlowRead(agent.SlowOptions{})
	}
}

func TestASuccessorKeepsTheSandboxOfAThreadWhosePolicyIsNotKnown(t *testing.T) {
	b := scratch(t)
	write(t, b.home.Path("sessions", "2027", "01", "04", "rollout-x-"+threadID+".jsonl"),
		`{"type":"turn_context","payload":{"sandbox_policy":{"type":"read-only"},"approval_policy":"on-failure"}}`+"\n")
	if mode := b.Settings(&agent.Session{ID: threadID}).PermissionMode; mode != readOnly {
		t.Errorf("its mode is %q", mode)
	}
}

func TestAnAnswerOfTheAPIIsShownByItsMessage(t *testing.T) {
	event := fmt.Sprintf(`{"type":"task_complete","error":{"message":%q}}`, `{"error": {"message": "no such model"}}`)
	if how, words := endingOf(gjson.Parse(event)); how != failed || words != "no such model" {
		t.Errorf("it has %s: %s", how, words)
	}
}

func TestATurnThatARestartEndsInOrderToGoOnIsNotStopped(t *testing.T) {
	b := scratch(t)
	s := &slot{id: threadID, note: note{Rollout: b.home.Path("rollout.jsonl")}}
	const aborted = `{"type":"event_msg","payload":{"type":"turn_aborted","turn_id":"1","reason":"interrupted"}}` + "\n"
	write(t, b.home.lockFile(threadID), "")
	phase := func(rollout string, reloading bool) agent.Phase {
		write(t, s.note.Rollout, rollout)
		around := surroundings{daemon: agent.DaemonProcess{Alive: true}, reloading: reloading}
		return stateOf(s.read(b, nil, around, false)).phase
	}
	got := []agent.Phase{phase(started, true)}
	if err := os.Remove(b.home.lockFile(threadID)); err != nil {
		t.Fatal(err)
	}
	got = append(got, phase(started+"\n", true), phase(started+aborted, true), phase(started+aborted, false))
	if !slices.Equal(got, []agent.Phase{agent.Starting, agent.Starting, agent.Starting, agent.Stopped}) {
		t.Errorf("its phases are %v", got)
	}
}

func TestAnUnfinishedTurnAroundTheStartAndTheExitOfADaemon(t *testing.T) {
	running := agent.DaemonProcess{Present: true, Alive: true}
	for name, c := range map[string]struct {
		around     surroundings
		lock, held bool
		phase      agent.Phase
		detail     string
	}{
		"an earlier daemon had it": {around: surroundings{daemon: running, reloading: true}, phase: agent.Dead},
		"a dying daemon holds it":  {around: surroundings{exiting: true}, lock: true, held: true, phase: agent.Dead},
		"the daemon is loading it": {
			around: surroundings{daemon: running, heard: true}, lock: true, held: true, phase: agent.Working,
		},
		"the daemon has been ended": {
			around: surroundings{reloading: true}, lock: true,
			phase: agent.Starting, detail: "its daemon was told to stop or restart",
		},
	} {
		b := scratch(t)
		s := &slot{id: threadID, note: note{Rollout: b.home.Path("rollout.jsonl")}}
		write(t, s.note.Rollout, started)
		if c.lock {
			write(t, b.home.lockFile(threadID), "")
		}
		if c.held {
			lock := flock.New(b.home.lockFile(threadID))
			if err := lock.Lock(); err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = lock.Unlock() })
		}
		if got := s.read(b, nil, c.around, false); stateOf(got).phase != c.phase || got.Detail != c.detail {
			t.Errorf("if %s, it is %v: %q", name, stateOf(got).phase, got.Detail)
		}
	}
}

func TestACrashIsRememberedWhileTheNextDaemonStarts(t *testing.T) {
	b := scratch(t)
	path, probe := filepath.Join(b.home.daemonDir(), "daemon.pid"), b.NewProbe()
	write(t, path, fmt.Sprintf(`{"pid": %d}`, 1<<22+1))
	crashed := probe.Process()
	write(t, path, "")
	if got := probe.Process(); !got.Present || got != crashed {
		t.Errorf("%+v has become %+v", crashed, got)
	}
}
