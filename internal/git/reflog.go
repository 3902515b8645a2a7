package git

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Visited lists the commits that the linked worktree at top has had checked out, even if its folder is gone.
func (c Checkout) Visited(ctx context.Context, top string) ([]string, error) {
	gitDir := c.registration(top)
	if gitDir == "" {
		return nil, nil
	}
	own, err := Dir(gitDir).Read(ctx, "for-each-ref", "--format=%(objectname)", "refs/worktree/")
	if err != nil {
		return nil, err
	}
	past, err := Dir(gitDir).Reflog(ctx, "HEAD")
	return append(past, strings.Fields(own)...), err
}

// Autostashes lists the stashes that an unfinished rebase or merge holds in the linked worktree at top. No ref of the
// repository leads to them.
func (c Checkout) Autostashes(ctx context.Context, top string) ([]string, error) {
	gitDir := c.registration(top)
	if gitDir == "" {
		return nil, nil
	}
	names := []string{"MERGE_AUTOSTASH"}
	for _, file := range []string{"rebase-merge/autostash", "rebase-apply/autostash"} {
		data, err := os.ReadFile(filepath.Join(gitDir, file))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		names = append(names, strings.Fields(string(data))...)
	}
	var stashes []string
	for _, name := range names {
		stash, err := Dir(gitDir).Commit(ctx, name)
		if err != nil {
			return nil, err
		}
		if stash != "" {
			stashes = append(stashes, stash)
		}
	}
	return stashes, nil
}

// Reflog lists the commits at which a ref stands and has stood.
func (d Dir) Reflog(ctx context.Context, ref string) ([]string, error) {
	now, err := d.Commit(ctx, ref)
	if err != nil || now == "" {
		return nil, err
	}
	out, err := d.Read(ctx, "rev-list", "--walk-reflogs", ref, "--")
	return append(strings.Fields(out), now), err
}

// branchLog is a branch's reflog, newest first.
type branchLog []logEntry

type logEntry struct {
	commit, action string
	seconds        int64
}

func (e logEntry) is(verb string) bool { return strings.HasPrefix(e.action, verb) }
func (e logEntry) merges() bool        { return e.is("commit (merge)") }

func (e logEntry) commits() bool {
	return slices.ContainsFunc([]string{"commit", "cherry-pick", "revert", "am:"}, e.is)
}

// readLogs reads the reflogs of some refs, which are given by their full names. One that does not exist has none.
func (d Dir) readLogs(ctx context.Context, refs ...string) (map[string]branchLog, error) {
	const atOnce = 150 // git looks at every log for each entry that it prints
	logs := map[string]branchLog{}
	for some := range slices.Chunk(slices.Compact(slices.Sorted(slices.Values(refs))), atOnce) {
		out, err := d.Ask(ctx, some, "-c", "core.warnAmbiguousRefs=false", "log", "--walk-reflogs", "--ignore-missing",
			"--no-show-signature", "--date=unix", "--format=%H %gD %gs", "--stdin", "--")
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(out) {
			commit, line, _ := strings.Cut(line, " ")
			selector, action, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
			ref, date, _ := strings.Cut(selector, "@{")
			seconds, _ := strconv.ParseInt(strings.TrimSuffix(date, "}"), 10, 64)
			logs[ref] = append(logs[ref], logEntry{commit: commit, action: action, seconds: seconds})
		}
	}
	return logs, nil
}

// commits lists what was committed on the branch, but for merges.
func (l branchLog) commits() []string {
	var commits []string
	for _, entry := range l {
		if entry.commits() && !entry.merges() {
			commits = append(commits, entry.commit)
		}
	}
	return commits
}

// Heads picks the fewest commits that must be kept so that all of them stay reachable. Those that the others already
// reach are left out.
func (d Dir) Heads(ctx context.Context, commits, others []string) ([]string, error) {
	lines := slices.Concat(commits, excluded(others))
	out, err := d.Ask(ctx, lines, "rev-list", "--parents", "--ignore-missing", "--stdin")
	var heads []string
	isParent := map[string]bool{}
	for line := range strings.Lines(out) {
		ids := strings.Fields(line)
		heads = append(heads, ids[0])
		for _, parent := range ids[1:] {
			isParent[parent] = true
		}
	}
	return slices.DeleteFunc(heads, func(id string) bool { return isParent[id] }), err
}

// RecoveryRefs is the namespace in which the commits of a session or a worktree are kept.
func RecoveryRefs(owner string) string { return Own + "recovery/" + owner + "/" }

// RecoveryRef is named after the commit, so that nothing later overwrites it.
func RecoveryRef(owner, commit string) string {
	const unique = 12
	return RecoveryRefs(owner) + commit[:min(len(commit), unique)]
}

// Keep puts commits under recovery refs.
func (d Dir) Keep(ctx context.Context, owner string, commits []string) error {
	var lines []string
	for _, commit := range commits {
		lines = append(lines, "update "+RecoveryRef(owner, commit)+" "+commit)
	}
	if len(lines) == 0 {
		return nil
	}
	_, err := d.Ask(ctx, lines, "update-ref", "--stdin")
	return err
}
