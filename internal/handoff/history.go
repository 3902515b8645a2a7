package handoff

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"handoff-tui/internal/git"
)

// The bounds on dating files by their commits. A file that is not reached keeps its own time.
const (
	historyTimeout = 2 * time.Second
	mostPathspecs  = 64
)

// history knows when committed files were written, since a clone or a new worktree gives them all the time of day.
type history struct {
	head      stamp                // of the reflog, which grows whenever HEAD moves
	committed map[string]time.Time // only files that are unchanged since
}

func (h *history) refresh(ctx context.Context, root string, candidates []candidate, changed bool) {
	var specs []string
	for _, c := range candidates {
		spec := strings.TrimPrefix(c.path[len(root):], "/")
		if strings.HasPrefix(spec, RelayDir) {
			continue // never committed
		}
		if dir := filepath.Dir(spec); dir != "." && dir != ".claude" && (c.purpose != anyHandoff || strings.Contains(strings.ToLower(dir), "handoff")) {
			spec = dir
		}
		if len(specs) == 0 || specs[len(specs)-1] != spec {
			specs = append(specs, spec)
		}
	}
	if len(specs) == 0 {
		return
	}
	checkout, ok := git.Locate(root)
	head := stampOf(filepath.Join(checkout.GitDir, "logs", "HEAD"))
	if !ok || !changed && head == h.head {
		return
	}
	if len(specs) > mostPathspecs {
		for i := range specs {
			specs[i], _, _ = strings.Cut(specs[i], "/")
		}
		specs = slices.Compact(specs)
	}
	run := func(args ...string) (string, error) {
		return git.Dir(root).Run(ctx, git.Call{Args: slices.Concat([]string{"--literal-pathspecs"}, args, []string{"--"}, specs), Timeout: historyTimeout})
	}
	var log string
	var logging sync.WaitGroup
	logging.Go(func() {
		log, _ = run("log", "-z", "--format=/%ct", "--name-only", "--relative", "--no-renames", "--no-show-signature", "--max-count=5000")
	})
	dirty, err := run("diff-index", "-z", "--name-only", "--relative", "--no-renames", "HEAD")
	logging.Wait()
	h.committed = commitTimes(root, log)
	if ctx.Err() == nil {
		h.head = head
	}
	if err != nil {
		clear(h.committed)
	}
	for _, name := range git.Fields(dirty) {
		delete(h.committed, filepath.Join(root, name))
	}
}

// commitTimes reads a log in which each commit's time starts with a slash, as no file's name can.
func commitTimes(root, log string) map[string]time.Time {
	times := map[string]time.Time{}
	var when time.Time
	for _, name := range git.Fields(log) {
		if digits, ok := strings.CutPrefix(name, "/"); ok {
			seconds, _ := strconv.ParseInt(digits, 10, 64)
			when = time.Unix(seconds, 0)
		} else if path := filepath.Join(root, strings.TrimPrefix(name, "\n")); times[path].IsZero() {
			times[path] = when
		}
	}
	return times
}
