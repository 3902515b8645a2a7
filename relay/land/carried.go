package land

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"handoff-tui/internal/git"
	"handoff-tui/internal/text"
)

// carriedIn lists the files that came from the user's checkout and that the branch would publish though they are not
// its work: those that it has as they came, and those that only its history still holds.
func (w *work) carriedIn(ctx context.Context, compared git.Work) ([]string, error) {
	record := w.row.Record
	if record == nil || len(record.Carried) == 0 {
		return nil, nil
	}
	// A merge counts with the files in which it differs from all its parents.
	out, err := w.git.Read(ctx, "log", "--no-show-signature", "--diff-merges=combined", "--format=", "--name-only",
		"--no-renames", "-z", compared.Fork+".."+w.tip, "--")
	if err != nil {
		return nil, err
	}
	paths := slices.Clone(w.row.Branch.CarriedIn)
	for _, path := range git.Fields(out) {
		digest, carried := record.Carried[path]
		if !carried || record.BySetup[path] != "" || slices.Contains(paths, path) {
			continue
		}
		atTip := slices.ContainsFunc(compared.Files, func(f git.File) bool { return f.Path == path })
		if !atTip || w.committedDigest(ctx, path) == digest {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return paths, nil
}

// committedDigest is what files.Digest would give for a file of the branch, whose worktree may be gone.
func (w *work) committedDigest(ctx context.Context, path string) string {
	sum := sha256.New()
	call := git.Call{Args: []string{"cat-file", "blob", w.tip + ":" + path}, Output: sum}
	if _, err := w.git.Run(ctx, call); err != nil {
		return ""
	}
	return hex.EncodeToString(sum.Sum(nil))
}

func (r route) carriedFiles() string {
	return "your carried " + text.Several(r.carried) + ", committed unchanged"
}
