package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// scratchRepo is a temporary repository that borrows the objects of a real one, and has none of its settings. No merge
// driver, attribute or promisor remote applies in it, and the objects that a merge makes are thrown away with it.
type scratchRepo struct{ dir string }

// newScratchRepo makes one. A commit id tells it which hash function the objects use.
func (c Checkout) newScratchRepo(commit string) (scratchRepo, error) {
	const sha256Length = 64
	dir, err := os.MkdirTemp("", "handoff-tui-merge-")
	if err != nil {
		return scratchRepo{}, err
	}
	config := "[core]\nbare = true\nrepositoryformatversion = 1\n"
	if len(commit) == sha256Length {
		config += "[extensions]\nobjectformat = sha256\n"
	}
	write := func(name, text string) error {
		path := filepath.Join(dir, name)
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600))
	}
	err = errors.Join(
		os.Mkdir(filepath.Join(dir, "refs"), 0o700),
		write("HEAD", "ref: refs/heads/none\n"),
		write("config", config),
		write("info/attributes", "* !merge !diff\n"),
		write("objects/info/alternates", strconv.Quote(filepath.Join(c.Common, "objects"))+"\n"),
		os.Symlink(filepath.Join(c.Common, "shallow"), filepath.Join(dir, "shallow")),
	)
	repo := scratchRepo{dir}
	if err != nil {
		repo.remove()
	}
	return repo, err
}

func (n scratchRepo) remove() { _ = os.RemoveAll(n.dir) }

func (n scratchRepo) ask(ctx context.Context, lines []string, args ...string) (string, error) {
	return Dir(n.dir).Run(ctx, Call{
		Args: append([]string{"--git-dir=.", "--literal-pathspecs"}, args...),
		Env: []string{
			"GIT_CONFIG_GLOBAL=/dev/null",
			"GIT_CONFIG_NOSYSTEM=1",
			"GIT_CONFIG_COUNT=0",
			"GIT_CONFIG_PARAMETERS=",
		},
		Stdin:   strings.NewReader(strings.Join(lines, "\n") + "\n"),
		Timeout: readTimeout,
	})
}

// merged is the result of a merge in memory.
type merged struct {
	tree      string
	clean     bool
	conflicts []string
}

// leavesUnchanged reports whether the merge would change nothing in a commit.
func (m merged) leavesUnchanged(commit commitTree) bool { return m.clean && m.tree == commit.tree }

// merge merges a tip into each of some commits.
func (n scratchRepo) merge(ctx context.Context, tip string, into []string) ([]merged, error) {
	pairs := make([]string, len(into))
	for i, commit := range into {
		pairs[i] = commit + " " + tip
	}
	out, err := n.ask(ctx, pairs, "merge-tree", "--stdin", "--name-only", "--no-messages", "--allow-unrelated-histories")
	if err != nil {
		return nil, err
	}
	var results []merged
	for record := range strings.SplitSeq(out, "\x00\x00") {
		if fields := Fields(record); len(fields) >= 2 {
			results = append(results, merged{clean: fields[0] == "1", tree: fields[1], conflicts: fields[2:]})
		}
	}
	if len(results) != len(into) {
		return nil, errors.New("git merge-tree answered in a form that is not known: upgrade handoff-tui")
	}
	return results, nil
}
