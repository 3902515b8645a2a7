package supervise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"handoff-tui/internal/config"
	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/role"
	"handoff-tui/monitor"
)

const (
	programName  = "handoff-tui"
	startTimeout = 5 * time.Second
)

// Ensure leaves a supervisor in the background if a session needs one and none runs, or if the one that runs is an
// older binary. It returns once that holds the role, also under a context that has ended.
func Ensure(ctx context.Context, cfg config.Config) error { return ensure(ctx, cfg, false) }

func ensure(ctx context.Context, cfg config.Config, needed bool) error {
	if !cfg.Background || cfg.ReadOnly {
		return nil
	}
	ctx = context.WithoutCancel(ctx)
	file := role.In(cfg.SupervisorDir())
	next := role.Holder{Kind: role.Background, Program: ownProgram(cfg)}
	if !next.Outranks(file.Holder()) {
		return nil
	}
	if !needed && !monitor.Read(ctx, cfg, planBranches(true)).NeedsSupervisor() {
		return nil
	}
	err := detach(cfg, next.Program.Path)
	if err == nil && !proc.Until(ctx, startTimeout, func() bool { return !next.Outranks(file.Holder()) }) {
		err = errors.New("it did not take up its role")
	}
	if err != nil {
		return fmt.Errorf("no supervisor runs in the background (%w): run `handoff-tui supervise` to see why", err)
	}
	return nil
}

// planBranches reads no more than it takes to tell whether a supervisor is needed.
func planBranches(supervised bool) monitor.Options {
	wanted := func(r *monitor.Row) bool { return (r.PlanID != "" && !r.Record.Member.Joined) || r.Record.Follows() }
	return monitor.Options{Only: &monitor.Interest{AllLive: true}, Branches: wanted, Supervised: supervised}
}

// ownProgram is this binary, or the one on the PATH if an upgrade has removed ours.
func ownProgram(cfg config.Config) role.Program {
	path, _ := os.Executable()
	if !files.Exists(path) {
		path = cmp.Or(cfg.Env.Find(programName), path)
	}
	return role.ProgramAt(path, cfg.Version)
}

// detach starts a supervisor that has nothing of our folder, our repository or the session that may have called us.
func detach(cfg config.Config, program string) error {
	env := cfg.Agents.Outside(git.Scrub(cfg.Env).Without("PWD", "OLDPWD"))
	return proc.Detach(proc.Command{Path: program, Args: []string{"supervise"}, Dir: "/", Env: env})
}

// Stop ends the supervisor in the background and gives its pid, or 0 if none runs.
func Stop(ctx context.Context, cfg config.Config) (pid int, err error) {
	switch h := role.In(cfg.SupervisorDir()).Holder(); {
	case h.PID == 0:
		return 0, nil
	case h.Kind != role.Background:
		return 0, refusal.New(fmt.Sprintf("the supervisor is a dashboard or a command that is still open, pid %d", h.PID),
			"end that, and run this again")
	default:
		return h.PID, h.Stop(ctx)
	}
}
