package testbed

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"handoff-tui/internal/proc"
	"handoff-tui/internal/standin"
	"handoff-tui/internal/standin/script"
	"handoff-tui/internal/standin/world"
)

// patience is how long a test waits for anything. Only a test that fails waits that long.
const patience = 45 * time.Second

// Bed is the world of one test. Its methods fail the test instead of returning errors.
type Bed struct {
	*world.World
	// RealCodex, if set, prepares the real Codex for AddCodex, and gives its program and the start of its config.
	RealCodex func() (program, config string)

	t          testing.TB
	settings   string
	supervised bool

	// RealGH, if it is set, connects the real gh to the pretend GitHub, and gives its path.
	RealGH func() string
}

// Result is how a program ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

func starterFiles() map[string]string {
	return map[string]string{
		"main.go":    "package main\n\nimport \"fmt\"\n\nfunc main() {\n\tfmt.Println(\"hello\")\n}\n",
		".gitignore": ".claude/.runtime/\n.claude/settings.local.json\n",
	}
}

// New makes a bed whose claude is the stand-in, and which holds the programs that Main was given.
func New(t testing.TB) *Bed {
	t.Helper()
	return With(t, links)
}

// With makes a bed that holds other programs, claude among them, each given by the path of its binary.
func With(t testing.TB, programs map[string]string) *Bed {
	t.Helper()
	if links == nil {
		t.Fatal("TestMain must call testbed.Main")
	}
	w, err := world.New(t.Context(), scratch, programs[standin.Name], "proj", starterFiles())
	if err != nil {
		t.Fatal(err)
	}
	b := Adopt(t, w)
	b.Configure("")
	for name, path := range programs {
		if name != standin.Name {
			b.must(os.Symlink(path, filepath.Join(b.Bin, name)))
		}
	}
	return b
}

// Adopt makes a bed of an existing world, and closes that world when the test ends.
func Adopt(t testing.TB, w *world.World) *Bed {
	b := &Bed{World: w, t: t}
	t.Cleanup(func() {
		if b.endSupervisor() {
			t.Error("the test has left a supervisor running: use Configure, or AllowSupervisor")
		}
		b.KillCodex()
		if err := w.Close(); err != nil {
			t.Error(err)
		}
	})
	w.Env = w.Env.With(carried...)
	return b
}

func (b *Bed) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// Git runs a git command that must succeed, and returns its output, trimmed.
func (b *Bed) Git(dir string, args ...string) string {
	b.t.Helper()
	out, err := b.Output(context.Background(), dir, "git", args...)
	if err != nil {
		b.t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

// Write makes a file and its folders, relative to Repo unless the path is absolute, and returns the absolute path.
func (b *Bed) Write(path, text string) string {
	b.t.Helper()
	if !filepath.IsAbs(path) {
		path = filepath.Join(b.Repo, path)
	}
	b.must(os.MkdirAll(filepath.Dir(path), 0o755))
	b.must(os.WriteFile(path, []byte(text), 0o644))
	return path
}

// Commit writes a file in a checkout, commits it, and returns the commit's id.
func (b *Bed) Commit(dir, file, text string) string {
	b.t.Helper()
	b.Git(dir, "add", "--", b.Write(filepath.Join(dir, file), text))
	b.Git(dir, "commit", "-qm", "Update "+file)
	return b.Git(dir, "rev-parse", "HEAD")
}

func (b *Bed) command(ctx context.Context, dir string, argv []string) *exec.Cmd {
	b.t.Helper()
	path := argv[0]
	if !filepath.IsAbs(path) {
		if path = b.Env.Find(path); path == "" {
			b.t.Fatalf("%s is not on the bed's PATH", argv[0])
		}
	}
	cmd := exec.CommandContext(ctx, path, argv[1:]...)
	cmd.Dir, cmd.Env = dir, b.Env
	return cmd
}

// Run waits for a program from the bed's PATH, which gets no input and no terminal.
func (b *Bed) Run(dir string, argv ...string) Result {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 2*patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := b.command(ctx, dir, argv)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Run(); cmd.ProcessState == nil || ctx.Err() != nil {
		b.t.Fatalf("%q did not finish: %v\n%s%s", argv, err, &stdout, &stderr)
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Start launches a session in mode manual and returns its id. The scenario is a name such as "gate:go"; one that holds
// a space or a marker is taken as the whole prompt.
func (b *Bed) Start(dir, name, scenario string, flags ...string) string {
	b.t.Helper()
	if scenario != "" && !strings.Contains(scenario, "SCENARIO:") && !strings.Contains(scenario, " ") {
		scenario = "SCENARIO:" + scenario
	}
	flags = append([]string{"--permission-mode", "manual"}, flags...)
	id, err := b.Launch(context.Background(), dir, name, scenario, flags...)
	b.must(err)
	return id
}

// Allow makes manual the mode of every later launch, and lets those launches use the tools without a prompt.
func (b *Bed) Allow(tools ...string) {
	b.t.Helper()
	list, err := json.Marshal(append([]string{}, tools...))
	b.must(err)
	settings := fmt.Sprintf(`{"permissions": {"defaultMode": "default", "allow": %s}}`, list)
	b.Write(".claude/settings.local.json", settings)
	b.Write(filepath.Join(b.ConfigDir, "settings.json"), settings)
}

// Open lets the sessions go on that wait at a gate.
func (b *Bed) Open(gate string) {
	b.t.Helper()
	b.Write(script.File(b.Home, gate), "")
}

// Script sets what the scenario run:name does: it runs sh and ends its turn with say, or with a result line if that
// is empty.
func (b *Bed) Script(name, sh, say string) {
	b.t.Helper()
	b.Write(script.File(b.Home, name+".sh"), sh)
	b.Write(script.File(b.Home, name+".say"), say)
}

// Until polls a condition, and fails the test if it never holds.
func (b *Bed) Until(what string, holds func() bool) {
	b.t.Helper()
	if !proc.Until(context.Background(), patience, holds) {
		b.t.Fatalf("waited %s in vain until %s", patience, what)
	}
}
