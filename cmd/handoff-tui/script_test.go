package main

import (
	"errors"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"handoff-tui/internal/testbed"
)

// TestCommandLine runs each script with the environment of a bed, whose repository is $REPO.
func TestCommandLine(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			bed := testbed.New(t)
			env.Vars = append(bed.Env.With("WORK="+env.WorkDir), "REPO="+bed.Repo, "BIN="+bed.Bin)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits CODE ARG... runs handoff-tui and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec("handoff-tui", args[1:]...)
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		code = failure.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("handoff-tui %s exited with %d, want %s", strings.Join(args[1:], " "), code, args[0])
	}
}
