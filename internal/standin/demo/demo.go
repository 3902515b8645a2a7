package demo

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/config"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/standin/script"
	"handoff-tui/internal/standin/world"
)

// demoArchive holds the demo's project and handoffs, each file after a line "-- path --".
//
//go:embed demo.txt
var demoArchive string

// New makes a world with a small project, handoffs that wait, and a session in each state worth seeing. The path
// self is a binary that can act as the stand-in. The caller must close the world.
func New(ctx context.Context, self string) (*world.World, error) {
	written := time.Now().Add(-4 * time.Minute).UTC()
	files := demoFiles(written)
	w, err := world.New(ctx, os.TempDir(), self, "shop", files)
	if err != nil {
		return nil, err
	}
	// The relay handoff that can be launched is the newest.
	for path := range files {
		at := written
		if !strings.HasSuffix(path, "Z.md") {
			at = at.Add(-2 * time.Hour)
		}
		if strings.HasPrefix(path, ".claude/") {
			err = errors.Join(err, os.Chtimes(filepath.Join(w.Repo, path), at, at))
		}
	}
	if err = errors.Join(err, shareTerminal(w), scriptChain(w), addGitHub(ctx, w, self), populate(ctx, w)); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

func demoFiles(written time.Time) map[string]string {
	const stamp = "2006-01-02T15-04-05Z"
	before := written.Add(-2 * time.Hour)
	archive := strings.NewReplacer(
		"{stamp}", written.Format(stamp), "{now}", written.Format(time.RFC3339),
		"{earlier}", before.Format(stamp), "{before}", before.Format(time.RFC3339),
	).Replace(demoArchive)
	files := map[string]string{}
	for _, entry := range strings.Split("\n"+strings.TrimSpace(archive), "\n-- ")[1:] {
		path, text, _ := strings.Cut(entry, " --\n")
		files[path] = text + "\n"
	}
	return files
}

// shareTerminal lets through what describes the user's terminal and editor.
func shareTerminal(w *world.World) error {
	machine := proc.Env(os.Environ())
	for name := range strings.FieldsSeq("TERM COLORTERM TERMINFO TERM_PROGRAM NO_COLOR COLORFGBG LANG LC_ALL TZ") {
		if value := machine.Get(name); value != "" {
			w.Env = w.Env.Without(name).With(name + "=" + value)
		}
	}
	for _, name := range []string{"VISUAL", "EDITOR"} {
		editor, _, _ := strings.Cut(machine.Get(name), " ")
		if editor != "" {
			w.Env = w.Env.With(name + "=" + machine.Get(name))
		}
		if path := machine.Find(editor); path != "" && w.Env.Find(editor) == "" {
			if err := os.Symlink(path, filepath.Join(w.Bin, editor)); err != nil {
				return err
			}
		}
	}
	return nil
}

// populate starts the session that is to die first and alone, since it takes the loss of every process to kill one.
func populate(ctx context.Context, w *world.World) error {
	const gate = "after-the-kill"
	doomed := cacheKeys(script.File(w.Home, gate))
	id, err := startRole(ctx, w, doomed)
	if err != nil {
		return err
	}
	if !proc.Until(ctx, 30*time.Second, func() bool { return waitsAtGate(w, id) }) {
		return errors.New("the demo's first session did not get going")
	}
	if err := errors.Join(w.Kill(), os.WriteFile(script.File(w.Home, gate), nil, 0o600)); err != nil {
		return err
	}
	for _, r := range []role{rateLimits(), giftCards(), authRefresh(), flakyImport(), searchIndex(), docsSite()} {
		if _, err := startRole(ctx, w, r); err != nil {
			return err
		}
	}
	return nil
}

// startRole gives a role its worktree and starts its session.
func startRole(ctx context.Context, w *world.World, r role) (string, error) {
	dir := worktreeOf(w, r.name)
	if _, err := w.Output(ctx, w.Repo, "git", "worktree", "add", "-qb", r.branch, dir); err != nil {
		return "", err
	}
	if err := saveScript(w, r.name, dir, r.replies); err != nil {
		return "", err
	}
	id, err := w.Launch(ctx, dir, r.name, r.prompt, "--permission-mode", "manual",
		"--allowedTools", "Edit,Write,Bash(git:*),Bash(sh scripts/check.sh),Bash(sh scripts/import.sh:*)")
	if err != nil {
		return "", err
	}
	cfg, err := config.Load(w.Env, w.Repo)
	if err != nil {
		return "", err
	}
	// A landing removes only a worktree that was made for its session.
	return id, ledger.Ledger(cfg.StateDir).Add(ledger.Record{
		Key: ledger.NewKey(), ID: id, Name: r.name, At: time.Now(), Started: true, Foreign: true,
		Location: ledger.Location{Repo: w.Repo, Branch: r.branch, Dir: dir, MadeWorktree: true},
	}, "")
}

func worktreeOf(w *world.World, name string) string {
	return filepath.Join(w.Repo, ".claude", "worktrees", name)
}

// saveScript saves replies whose paths are relative to a folder.
func saveScript(w *world.World, name, dir string, replies []script.Reply) error {
	for _, reply := range replies {
		for i, call := range reply.Calls {
			if path := call.Input.FilePath; filepath.IsLocal(path) {
				reply.Calls[i].Input.FilePath = filepath.Join(dir, path)
			}
		}
	}
	return script.Save(w.Home, name, replies)
}

// waitsAtGate reports whether the session that is to die has made its last call and asked the model again.
func waitsAtGate(w *world.World, id string) bool {
	job, _ := os.ReadFile(filepath.Join(w.ConfigDir, "jobs", id, "state.json"))
	transcript, _ := os.ReadFile(gjson.GetBytes(job, "linkScanPath").Str)
	lines := strings.Split(strings.TrimSpace(string(transcript)), "\n")
	asking := gjson.Get(lines[len(lines)-1], "type").Str == "api-request"
	return asking && gjson.GetBytes(job, "detail").Str == lastCall
}
