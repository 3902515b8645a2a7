package worktree

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"handoff-tui/ansi"
	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/secret"
	"handoff-tui/internal/shell"
)

// cloneFile, in the git folder, tells a clone from a later one at the same path.
const cloneFile = "handoff-tui-clone"

// ErrUnapproved is a setup that the user has not agreed to.
var ErrUnapproved = errors.New("the repository's `setup` commands are new or have changed, and are not approved: " +
	"read them, and pass --approve-setup")

// Setup is a repository's commands for a new worktree. The zero value has none.
type Setup struct {
	Commands []string

	cfg  config.Config
	repo git.Checkout
}

// ReadSetup reads the commands from the base, so that no other branch can choose them.
func ReadSetup(ctx context.Context, cfg config.Config, repo git.Checkout, refs git.Refs) (Setup, error) {
	s := Setup{cfg: cfg, repo: repo}
	base := refs.Tip(refs.Base)
	if base == "" {
		return s, nil
	}
	text, err := repo.CommittedFile(ctx, base, config.RepoFile)
	if err != nil {
		return s, err
	}
	settings, err := config.ParseRepo(text)
	s.Commands = settings.Setup
	return s, err
}

// NeedsApproval reports whether there are commands that the user has not approved in this clone.
func (s Setup) NeedsApproval() bool {
	return len(s.Commands) > 0 && !ledger.Ledger(s.cfg.StateDir).SetupApproved(s.clone(), s.Commands)
}

// Lines spells the commands out for approval, hidden characters included.
func (s Setup) Lines() []string {
	lines := make([]string, len(s.Commands))
	for i, command := range s.Commands {
		lines[i] = ansi.Reveal(command)
	}
	return lines
}

func (s Setup) clone() string {
	id, _ := os.Readlink(filepath.Join(s.repo.Common, cloneFile))
	return s.repo.Common + "\n" + id
}

// Approve lets these commands run in this clone from now on. The caller has shown them to the user.
func (s Setup) Approve() error {
	if !s.NeedsApproval() {
		return nil
	}
	if s.cfg.ReadOnly {
		return errors.New("nothing is approved under --read-only: run it again without")
	}
	// A link gets its content as it is made, so of several approvals at once all read the same.
	if err := os.Symlink(rand.Text(), filepath.Join(s.repo.Common, cloneFile)); err != nil && !os.IsExist(err) {
		return fmt.Errorf("the approval cannot be noted (%w): make %s writable", err, s.repo.Common)
	}
	return ledger.Ledger(s.cfg.StateDir).ApproveSetup(s.clone(), s.Commands)
}

// Run runs the commands in the new worktree at dir, or fails with ErrUnapproved. Output, which may be nil, gets each
// command and what it writes, safe to show. The untracked files that they leave are ignored in that worktree.
func (s Setup) Run(ctx context.Context, dir string, output io.Writer) (Leftovers, error) {
	if len(s.Commands) == 0 {
		return Leftovers{}, nil
	}
	before, err := uncommitted(ctx, dir)
	if err != nil {
		return Leftovers{}, err
	}
	return s.RunAgain(ctx, dir, before, output)
}

// RunAgain is Run where a killed run may have left files: all but those in before, by their digests, count as its own.
func (s Setup) RunAgain(
	ctx context.Context, dir string, before map[string]string, output io.Writer,
) (Leftovers, error) {
	if len(s.Commands) == 0 {
		return Leftovers{}, nil
	}
	if s.NeedsApproval() {
		return Leftovers{}, ErrUnapproved
	}
	for i, command := range s.Commands {
		shown := secret.Mask(ansi.Line(command))
		if output != nil {
			fmt.Fprintf(output, "setup %d/%d: %s\n", i+1, len(s.Commands), shown)
		}
		tail, err := shell.Run(ctx, s.cfg.Env, dir, command, output)
		if ctx.Err() != nil {
			return Leftovers{}, ctx.Err()
		}
		if err != nil {
			return Leftovers{}, fmt.Errorf("the setup command `%s` failed: repair it, or `setup` in %s on the base\n%s",
				shown, config.RepoFile, indentEnd(tail+"\n"+err.Error()))
		}
	}
	return hideLeftovers(ctx, dir, before)
}
