package git

import (
	"context"
	"strconv"
	"strings"
)

// trifle is how many times larger than some lines a change has to be for them to be a trifle of it.
const trifle = 20

// losses adds up the lines of a branch's work that later commits have taken back. Any large change undoes a line here
// and there, as it drops an import or rewrites a call. So the lines make no revert as long as they are a trifle both of
// the branch's work and of each commit that took them.
type losses struct {
	repo  scratchRepo
	work  step
	total int
	by    map[step]int
	sizes map[step]changeSize
}

// changeSize counts added and removed lines. A binary file has none.
type changeSize struct {
	lines  int
	byFile map[string]int
}

func newLosses(repo scratchRepo, work step) *losses {
	return &losses{repo: repo, work: work, by: map[step]int{}, sizes: map[step]changeSize{}}
}

// add counts some lines that a step has taken back, and reports whether the work is now reverted.
func (l *losses) add(ctx context.Context, by step, lines int) (bool, error) {
	if lines == 0 {
		return false, nil
	}
	l.total += lines
	l.by[by] += lines
	work, err := l.size(ctx, l.work)
	if err != nil || l.total*trifle > work.lines {
		return err == nil, err
	}
	later, err := l.size(ctx, by)
	return err == nil && l.by[by]*trifle > later.lines, err
}

// addFile counts all that the branch did to a file. What cannot be counted in lines is never a trifle.
func (l *losses) addFile(ctx context.Context, by step, path string) (bool, error) {
	work, err := l.size(ctx, l.work)
	if err != nil || work.byFile[path] == 0 {
		return err == nil, err
	}
	return l.add(ctx, by, work.byFile[path])
}

// size leaves out files that were only renamed. One that was also edited counts in lines, but not in byFile.
func (l *losses) size(ctx context.Context, s step) (changeSize, error) {
	if size, known := l.sizes[s]; known {
		return size, nil
	}
	out, err := l.repo.ask(ctx, nil, "diff-tree", "-r", "--numstat", "--find-renames", "-z", s.from, s.to)
	size := changeSize{byFile: map[string]int{}}
	for _, entry := range Fields(out) {
		if f := strings.SplitN(entry, "\t", 3); len(f) == 3 {
			added, _ := strconv.Atoi(f[0])
			removed, _ := strconv.Atoi(f[1])
			size.lines += added + removed
			size.byFile[f[2]] = added + removed
		}
	}
	l.sizes[s] = size
	return size, err
}
