package handoff

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/git"
)

// The bounds on dating files by their commits. A file that is not reached keeps its own time.
const (
	historyTimeout = time.Second
	mostPathspecs  = 64
	mostNamed      = 4 // files of one folder that are named one by one
)

// history knows when committed files were written, since a clone or a new worktree gives them all the time of day.
// It compares content with the log and leaves the index alone, which is slow to read and may be stale.
type history struct {
	head    filestamp.Stamp // of the reflog, which grows whenever HEAD moves
	specs   []string
	commits map[string]commit // each file's last
}

type commit struct {
	time time.Time
	blob string
}

// blobIDs are what git calls a content, in each kind of repository.
type blobIDs [2]string

func blobIDsOf(data []byte) (ids blobIDs) {
	for i, sum := range []hash.Hash{sha1.New(), sha256.New()} {
		sum.Write([]byte("blob " + strconv.Itoa(len(data)) + "\x00"))
		sum.Write(data)
		ids[i] = hex.EncodeToString(sum.Sum(nil))
	}
	return ids
}

// committed is the time of a file's last commit if it is unchanged since, else zero.
func (h *history) committed(path string, ids blobIDs) time.Time {
	if last := h.commits[path]; slices.Contains(ids[:], last.blob) {
		return last.time
	}
	return time.Time{}
}

func (h *history) refresh(ctx context.Context, root string, candidates []match) {
	specs := pathspecs(root, candidates)
	if len(specs) == 0 {
		return
	}
	checkout, ok := git.Locate(root)
	head := filestamp.Of(filepath.Join(checkout.GitDir, "logs", "HEAD"))
	unchanged := head == h.head && slices.Equal(specs, h.specs)
	if !ok || unchanged {
		return
	}
	// A log that is cut short still dates the newest files.
	args := []string{
		"--literal-pathspecs", "log", "-z", "--format=%ct", "--raw", "--root", "--no-abbrev", "--relative",
		"--no-renames", "--no-follow", "--no-show-signature", "--max-count=5000", "--",
	}
	log, _ := git.Dir(root).Run(ctx, git.Call{Timeout: historyTimeout, Args: append(args, specs...)})
	if ctx.Err() == nil {
		*h = history{head, specs, lastCommits(root, log)}
	}
}

// pathspecs names a whole folder where it holds many handoffs, because git tries every pathspec on every file.
func pathspecs(root string, candidates []match) []string {
	perFolder := map[string]int{}
	for _, c := range candidates {
		if dir := filepath.Dir(c.path); dir != root {
			perFolder[strings.TrimPrefix(dir, root+"/")]++
		}
	}
	var specs []string
	for _, c := range candidates {
		spec := strings.TrimPrefix(c.path[len(root):], "/")
		dir := filepath.Dir(spec)
		if dir == RelayDir {
			continue // never committed
		}
		if perFolder[dir] > mostNamed {
			spec = dir
		}
		specs = append(specs, spec)
	}
	if specs = slices.Compact(specs); len(specs) > mostPathspecs {
		for i := range specs {
			specs[i], _, _ = strings.Cut(specs[i], "/")
		}
	}
	return slices.Compact(specs)
}

// lastCommits reads a log in which a commit's time is followed by ":mode mode old new status" and a name for each file.
func lastCommits(root, log string) map[string]commit {
	commits := map[string]commit{}
	var current commit
	for _, field := range git.Fields(log) {
		if current.blob != "" {
			if path := filepath.Join(root, field); commits[path].blob == "" {
				commits[path] = current
			}
			current.blob = ""
		} else if change := strings.Fields(field); len(change) == 5 {
			current.blob = change[3]
		} else if seconds, err := strconv.ParseInt(field, 10, 64); err == nil {
			current.time = time.Unix(seconds, 0)
		}
	}
	return commits
}
