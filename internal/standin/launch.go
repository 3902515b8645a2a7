package standin

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/term"
)

// account is .claude.json.
type account struct {
	Onboarded bool `json:"hasCompletedOnboarding"`
	Keys      struct {
		Approved []string `json:"approved"`
	} `json:"customApiKeyResponses"`
	Projects map[string]project `json:"projects"`
}

type project struct {
	Trusted bool `json:"hasTrustDialogAccepted"`
}

func (h home) account() account {
	a, _ := load[account](h.path(".claude.json"))
	return a
}

func keyTail(key string) string { return key[max(0, len(key)-20):] }

func (a account) loggedIn() bool {
	return slices.Contains(a.Keys.Approved, keyTail(os.Getenv("ANTHROPIC_API_KEY")))
}

func (a account) trusts(dir string) bool {
	for _, path := range []string{dir, mainCheckout(dir)} {
		for ; path != filepath.Dir(path); path = filepath.Dir(path) {
			if a.Projects[path].Trusted {
				return true
			}
		}
	}
	return false
}

func (h home) launch(o options) error {
	dir, err := filepath.EvalSymlinks(workingDir())
	if err != nil {
		return err
	}
	if !h.account().trusts(dir) {
		return refusal("Workspace not trusted. Run `claude` in " + dir + " once and accept the trust prompt, then retry.")
	}
	for _, added := range o.dirs {
		if added, _ = filepath.Abs(added); !h.account().trusts(added) {
			const advice = "Leave out its --add-dir or, if you trust it and everything in its repository or below it, " +
				"start `claude` there once and accept the trust prompt."
			return refusal("Added folder not trusted: " + added + ". " + advice)
		}
	}
	if o.mode == "bypassPermissions" {
		return refusal("--bg with bypassPermissions requires accepting the disclaimer first. " +
			"Run `claude --dangerously-skip-permissions` once interactively.")
	}
	if !term.IsTerminal(0) {
		piped, _ := io.ReadAll(os.Stdin)
		o.prompt = strings.TrimSpace(o.prompt + "\n" + string(piped))
	}
	if !h.daemonAnswers() {
		fmt.Fprintln(os.Stderr, "Starting background service…")
	}
	// The daemon comes first, since a new one takes every job that has no worker for dead.
	hold, err := h.holdDaemon()
	if err != nil {
		return err
	}
	defer hold.Close()
	j, err := h.prepare(dir, o)
	if err != nil {
		return err
	}
	if !j.settled() {
		if err := h.tell(request{Op: opStart, ID: j.ID, Prompt: o.prompt, Env: os.Environ()}); err != nil {
			return err
		}
	}

	line := "backgrounded · " + j.ID
	if j.Name != "" {
		line += " · " + j.Name
	}
	if o.prompt == "" {
		line += " " + awaitingPrompt
	}
	fmt.Printf(`%s
  claude agents             list sessions
  claude attach %[2]s    open in this terminal
  claude logs %[2]s      show recent output
  claude stop %[2]s      stop this session
`, line, j.ID)
	return nil
}

const awaitingPrompt = "(idle — send a prompt to start)"

func workingDir() string {
	dir, _ := os.Getwd()
	return dir
}

// prepare writes the job that a launch starts: a new one, one that is woken, or a copy of one that still runs.
func (h home) prepare(dir string, o options) (job, error) {
	j := newJob(dir, o)
	if o.resume != "" {
		old, err := h.job(o.resume[:min(8, len(o.resume))])
		switch {
		case err != nil:
			j.set("failed", "idle", "exit 1 before init — No conversation found with session ID: "+o.resume)
		case h.roster()[old.ID].alive():
			history, _ := os.ReadFile(old.Transcript)
			if err := writeFile(h.transcript(dir, j.SessionID), string(history)); err != nil {
				return j, err
			}
		default:
			j = old
			j.set("starting", "active", o.prompt)
			fmt.Fprintf(os.Stderr, "note: woke session %s with its saved options.\n", j.ID)
		}
	}
	switch {
	case o.problem != "":
		j.set("failed", "idle", "exit 1 before init — error: "+o.problem)
	case o.worktree != "":
		if err := j.enterWorktree(o.worktree); err != nil {
			j.set("failed", "idle", "exit 1 before init — "+err.Error())
		}
	}
	if err := os.MkdirAll(h.path("jobs", j.ID), 0o700); err != nil {
		return j, err
	}
	return j, h.saveJob(j)
}
