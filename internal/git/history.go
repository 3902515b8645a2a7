package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// Logged is a commit with its message.
type Logged struct {
	ID            string
	Parent        string // the first; "" for a root commit
	Merge         bool
	Subject, Body string
}

// Log lists the newest commits, up to a limit, that one commit has and another lacks. The newest comes first.
func (d Dir) Log(ctx context.Context, from, to string, limit int) ([]Logged, error) {
	const fieldCount = 4
	out, err := d.Read(ctx, "rev-list", "--no-commit-header", "--topo-order", "--encoding=UTF-8",
		"--format=%H%x00%P%x00%s%x00%b%x00", "--max-count="+strconv.Itoa(limit), from+".."+to, "--")
	var commits []Logged
	for fields := range slices.Chunk(strings.Split(out, "\x00"), fieldCount) {
		if len(fields) == fieldCount {
			parent, _, merge := strings.Cut(fields[1], " ")
			id, body := strings.TrimSpace(fields[0]), strings.TrimSpace(fields[3])
			commits = append(commits, Logged{ID: id, Parent: parent, Merge: merge, Subject: fields[2], Body: body})
		}
	}
	return commits, err
}

// FormerFork is where a tip left a base that has taken it in since. The base's reflogs tell, and without them it is "".
func (d Dir) FormerFork(ctx context.Context, tip, base string) (string, error) {
	const mostEntries = "--max-count=1000"
	out, err := d.Read(ctx, "rev-list", "--walk-reflogs", mostEntries, "--ignore-missing", Heads+base,
		"--glob="+Tracking+"*/"+base, "--")
	if err != nil || out == "" {
		return "", err
	}
	positions := strings.Fields(out)
	out, err = d.Ask(ctx, append([]string{"^" + tip}, positions...), "rev-list", "--ancestry-path", "--stdin")
	holdsTip := map[string]bool{tip: true}
	for commit := range strings.FieldsSeq(out) {
		holdsTip[commit] = true
	}
	positions = slices.DeleteFunc(positions, func(commit string) bool { return holdsTip[commit] })
	if err != nil || len(positions) == 0 {
		return "", err
	}
	return d.Fork(ctx, tip, positions...)
}
