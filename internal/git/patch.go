package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"handoff-tui/internal/files"
)

// MaxPatch is the size in bytes beyond which a patch is cut.
const MaxPatch = 16 << 20

// Patch is a diff in git's own format, whatever the user's settings are.
type Patch struct {
	Text string
	Cut  bool // it was too long, and only its first files are there
}

// Patch compares two commits. Without the first, it shows a root commit.
func (d Dir) Patch(ctx context.Context, from, to string) (Patch, error) {
	if from == "" {
		return d.patch(ctx, nil, "diff-tree", "-r", "--root", "--no-commit-id", to)
	}
	return d.patch(ctx, nil, "diff-tree", "-r", from, to)
}

// WorktreePatch compares a commit with the working tree. An untracked file counts if it is among the wanted paths.
// Nothing in the repository is written.
func (c Checkout) WorktreePatch(ctx context.Context, from string, wanted []string) (Patch, error) {
	d := Dir(c.Top)
	out, err := d.Read(ctx, "ls-files", "-z", "--others", "--exclude-standard")
	if err != nil {
		return Patch{}, err
	}
	wanted = slices.Sorted(slices.Values(wanted))
	untracked := slices.DeleteFunc(Fields(out), func(path string) bool {
		_, found := slices.BinarySearch(wanted, path)
		return !found
	})
	var env []string
	if len(untracked) > 0 {
		scratch, err := os.MkdirTemp("", "handoff-tui-diff-")
		if err != nil {
			return Patch{}, err
		}
		defer func() { _ = os.RemoveAll(scratch) }()
		if err := files.CopyAll(c.GitDir, scratch, []string{"index"}); err != nil {
			return Patch{}, err
		}
		env = []string{"GIT_INDEX_FILE=" + filepath.Join(scratch, "index")}
		if err := d.announce(ctx, env, untracked, from); err != nil {
			return Patch{}, err
		}
	}
	return d.patch(ctx, env, "diff-index", "--ignore-submodules=none", from)
}

// announce puts paths into an index without storing their content. The entries have no dates, so git reads the files
// themselves, and never looks at the id that stands in for theirs.
func (d Dir) announce(ctx context.Context, env, paths []string, anyID string) error {
	var entries strings.Builder
	for _, path := range paths {
		mode := "100644"
		path, isRepository := strings.CutSuffix(path, "/")
		if isRepository {
			mode = submoduleMode
		}
		entries.WriteString(mode + " " + anyID + "\t" + path + "\x00")
	}
	args := []string{
		"-c", "core.splitIndex=false", "-c", "core.ignoreStat=false", "-c", "core.hooksPath=/dev/null",
		"update-index", "-z", "--index-info",
	}
	_, err := d.Run(ctx, Call{Args: args, Env: env, Stdin: strings.NewReader(entries.String()), Timeout: readTimeout})
	return err
}

// patch uses plumbing, since `git diff` may refresh the index, and heeds the user's prefixes and diff programs.
func (d Dir) patch(ctx context.Context, env []string, command string, args ...string) (Patch, error) {
	options := []string{
		"-c", "core.bigFileThreshold=4m", "-c", "diff.suppressBlankEmpty=false",
		command, "--patch", "--find-renames", "--full-index", "--no-ext-diff", "--no-textconv",
	}
	out, err := d.Run(ctx, Call{
		Args:    slices.Concat(options, args, []string{"--"}),
		Env:     append(env, "GIT_DIFF_OPTS="),
		Timeout: readTimeout,
		Limit:   MaxPatch,
	})
	if len(out) >= MaxPatch {
		return Patch{Text: out[:strings.LastIndex(out, "\ndiff --git ")+1], Cut: true}, nil
	}
	if err != nil || out == "" {
		return Patch{}, err
	}
	return Patch{Text: out + "\n"}, nil
}
