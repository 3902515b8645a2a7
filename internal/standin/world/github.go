package world

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"handoff-tui/internal/standin/github"
)

// AddGitHub puts Repo on a pretend GitHub Enterprise, and a link to the binary gh on the PATH. Until then a world has
// no gh. The remote gets GitHub's address, which leads to the same bare repository as before.
func (w *World) AddGitHub(ctx context.Context, gh string) error {
	const rename = `git config "url.$0.insteadOf" "$1" && git config remote.origin.url "$1"`
	_, err := w.Output(ctx, w.Repo, "sh", "-c", rename, w.Remote, github.Address+".git")
	w.Env = w.Env.With("GH_HOST=" + github.Host)
	return errors.Join(
		err,
		os.Symlink(gh, filepath.Join(w.Bin, github.Name)),
		github.In(w.Home).Update(ctx, func(s *github.State) { s.Remote = w.Remote }),
	)
}
