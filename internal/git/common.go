package git

import "slices"

// maxEdits bounds the search for common lines, whose memory grows with its square.
const maxEdits = 2000

// match is one line's index in an old and in a new version.
type match struct{ old, new int }

// commonLines is a longest common subsequence by key. Of versions too far apart, it is only their common start and end.
func commonLines(before, after []line) []match {
	var head, tail []match
	start, oldEnd, newEnd := 0, len(before), len(after)
	for start < min(oldEnd, newEnd) && before[start].key == after[start].key {
		head = append(head, match{start, start})
		start++
	}
	for start < min(oldEnd, newEnd) && before[oldEnd-1].key == after[newEnd-1].key {
		oldEnd--
		newEnd--
		tail = append(tail, match{oldEnd, newEnd})
	}
	slices.Reverse(tail)
	oldKeys, oldIndex := sharedKeys(before[start:oldEnd], after[start:newEnd])
	newKeys, newIndex := sharedKeys(after[start:newEnd], before[start:oldEnd])
	for _, m := range myers(oldKeys, newKeys) {
		head = append(head, match{start + oldIndex[m.old], start + newIndex[m.new]})
	}
	return append(head, tail...)
}

// sharedKeys leaves out the lines that cannot match, which keeps the search short.
func sharedKeys(lines, others []line) (keys []string, index []int) {
	count := countKeys(others)
	for i, l := range lines {
		if count[l.key] > 0 {
			keys = append(keys, l.key)
			index = append(index, i)
		}
	}
	return keys, index
}

// frontier is, for one number of edits, how far into the old version each diagonal gets. Entry i has i deletions.
type frontier []int

// enter gives the entry from which entry i of the next frontier is reached, and where that edit leads.
func (f frontier) enter(i int) (from, x int) {
	switch {
	case len(f) == 0:
		return 0, 0
	case i == 0, i < len(f) && f[i-1] < f[i]:
		return i, f[i]
	}
	return i - 1, f[i-1] + 1
}

// myers is the greedy algorithm of "An O(ND) Difference Algorithm and Its Variations".
func myers(a, b []string) []match {
	frontiers := []frontier{nil}
	for edits := range maxEdits {
		next := make(frontier, edits+1)
		for i := range next {
			_, x := frontiers[edits].enter(i)
			y := x + edits - 2*i
			for x < len(a) && y < len(b) && a[x] == b[y] {
				x++
				y++
			}
			next[i] = x
			if x >= len(a) && y >= len(b) {
				return retrace(append(frontiers, next), i)
			}
		}
		frontiers = append(frontiers, next)
	}
	return nil
}

func retrace(frontiers []frontier, i int) []match {
	var matches []match
	for edits := len(frontiers) - 2; edits >= 0; edits-- {
		from, entered := frontiers[edits].enter(i)
		for x := frontiers[edits+1][i] - 1; x >= entered; x-- {
			matches = append(matches, match{x, x + edits - 2*i})
		}
		i = from
	}
	slices.Reverse(matches)
	return matches
}
