package branch

import (
	"context"
	"slices"

	"handoff-tui/internal/git"
)

// baseMove is what has become of the base between two readings of the refs.
type baseMove struct {
	old, now []string        // its tips
	rewound  bool            // it has lost a commit
	touched  map[string]bool // the files that its new commits change; nil if they are not known
}

func (r *Repo) readMove(ctx context.Context, old, now []string, withFiles bool) baseMove {
	move := baseMove{old: old, now: now}
	if len(old) == 0 || slices.Equal(old, now) {
		return move
	}
	args := slices.Concat([]string{"rev-list", "-1"}, old, []string{"--not"}, now, []string{"--"})
	lost, err := git.Dir(r.checkout.Main()).Read(ctx, args...)
	move.rewound = err != nil || lost != ""
	if withFiles && !move.rewound {
		if touched, err := r.checkout.Touched(ctx, old, now); err == nil {
			move.touched = touched
		}
	}
	return move
}

// follow drops all comparisons when the base is rewound. When it has advanced, a proof by content stands unless one of
// its files has been touched.
func (r *Repo) follow(move baseMove) {
	if move.rewound {
		clear(r.Works)
		r.rewinds++
	}
	if move.touched == nil {
		return
	}
	for id, known := range r.Works {
		files := known.Work.RestsOn
		provedOnOld := len(files) > 0 && known.WholeBase && slices.Equal(known.Span.Bases, move.old)
		if provedOnOld && !slices.ContainsFunc(files, func(path string) bool { return move.touched[path] }) {
			known.Span.Bases = move.now
			r.Works[id] = known
		}
	}
}

func (r *Repo) hasProofsByContent() bool {
	for _, known := range r.Works {
		if len(known.Work.RestsOn) > 0 {
			return true
		}
	}
	return false
}
