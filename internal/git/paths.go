package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// CommitPaths makes a commit, on no branch, of HEAD with some files as the working tree has them. The index is not
// touched.
func (c Checkout) CommitPaths(ctx context.Context, message string, paths []string) (string, error) {
	scratch, err := os.MkdirTemp("", "handoff-tui-index")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	env := []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index")}
	for _, call := range []Call{
		{Args: []string{"read-tree", "HEAD"}},
		{
			Args:  []string{"update-index", "--add", "--remove", "--replace", "-z", "--stdin"},
			Stdin: strings.NewReader(strings.Join(paths, "\x00")),
		},
	} {
		call.Env = env
		if _, err := Dir(c.Top).Run(ctx, call); err != nil {
			return "", err
		}
	}
	return c.commitIndex(ctx, message, env...)
}

// Versions gives the mode and the object of each path in a commit, and "" for a path that it lacks.
func (d Dir) Versions(ctx context.Context, commit string, paths []string) (map[string]string, error) {
	versions := make(map[string]string, len(paths))
	for _, path := range paths {
		versions[path] = ""
	}
	out, err := d.Read(ctx, "ls-tree", "-r", "-z", "--full-tree", commit)
	for _, entry := range Fields(out) {
		version, path, _ := strings.Cut(entry, "\t")
		if _, asked := versions[path]; asked {
			versions[path] = version
		}
	}
	return versions, err
}
