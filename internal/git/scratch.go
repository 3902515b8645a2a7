package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// scratchRepo is a temporary repository that borrows the objects of a real one, and has none of its settings. No merge
// driver, attribute or promisor remote applies in it, and the objects that a merge makes are thrown away with it.
// It is made when it is first used, and is for one goroutine.
type scratchRepo struct {
	of     Checkout
	commit string // any, to tell which hash function the objects use
	made   *string
}

func (c Checkout) newScratchRepo(commit string) scratchRepo { return scratchRepo{c, commit, new("")} }

func (n scratchRepo) dir() (string, error) {
	const sha256Length = 64
	if *n.made != "" {
		return *n.made, nil
	}
	dir, err := os.MkdirTemp("", "handoff-tui-merge-")
	if err != nil {
		return "", err
	}
	*n.made = dir
	config := "[core]\nbare = true\nrepositoryformatversion = 1\n"
	if len(n.commit) == sha256Length {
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
		write("objects/info/alternates", strconv.Quote(filepath.Join(n.of.Common, "objects"))+"\n"),
		os.Symlink(filepath.Join(n.of.Common, "shallow"), filepath.Join(dir, "shallow")),
	)
	if err != nil {
		n.remove()
	}
	return dir, err
}

func (n scratchRepo) remove() {
	_ = os.RemoveAll(*n.made)
	*n.made = ""
}

func (n scratchRepo) ask(ctx context.Context, lines []string, args ...string) (string, error) {
	dir, err := n.dir()
	if err != nil {
		return "", err
	}
	return Dir(dir).Run(ctx, Call{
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
	pairs := make([]mergePair, len(into))
	for i, commit := range into {
		pairs[i] = mergePair{commit, tip}
	}
	return n.mergePairs(ctx, pairs)
}

type mergePair struct{ into, tip string }

func (n scratchRepo) mergePairs(ctx context.Context, pairs []mergePair) ([]merged, error) {
	const atOnce = 500 // git frees little between two merges
	var results []merged
	for some := range slices.Chunk(pairs, atOnce) {
		lines := make([]string, len(some))
		for i, pair := range some {
			lines[i] = pair.into + " " + pair.tip
		}
		out, err := n.ask(ctx, lines, "merge-tree", "--stdin", "--name-only", "--no-messages", "--allow-unrelated-histories")
		if err != nil {
			return nil, err
		}
		for record := range strings.SplitSeq(out, "\x00\x00") {
			if fields := Fields(record); len(fields) >= 2 {
				results = append(results, merged{clean: fields[0] == "1", tree: fields[1], conflicts: fields[2:]})
			}
		}
	}
	if len(results) != len(pairs) {
		return nil, errors.New("git merge-tree answered in a form that is not known: upgrade handoff-tui")
	}
	return results, nil
}
