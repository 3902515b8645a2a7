package monitor

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
)

// Repo is the part of the branch channel that a repository's rows share.
type Repo struct {
	Main, Remote, Base string
	Err                string    // git, or the repository's settings
	Asked              time.Time // when the remote last answered
	RemoteErr          string
}

// repoMemory is what is known of a repository, shared through the cache so that a quiet one costs no process.
type repoMemory struct {
	Stamp  uint64
	Refs   *git.Refs
	RefsAt time.Time
	Stale  string // the tracking ref of the base, if the remote was last seen elsewhere
	Remote remoteReading
	Works  map[string]knownWork // by row
}

type knownWork struct {
	Span      git.Span
	WholeBase bool // it is measured against all the tips of the base, whose rewinding is noticed
	Work      git.Work
}

// answers reports whether the comparison still holds. A base that has the commits themselves keeps them while it only
// advances, and when it is rewound all comparisons are dropped. Content can be reverted by any new commit.
func (k knownWork) answers(question knownWork) bool {
	a, b := k.Span, question.Span
	same := a.Branch == b.Branch && a.Tip == b.Tip && a.Rebased == b.Rebased && a.Start == b.Start &&
		a.Since.Equal(b.Since)
	hasCommits := k.Work.InBase != "" && k.Work.Ahead == 0
	lasting := hasCommits && k.WholeBase && question.WholeBase
	return same && (slices.Equal(a.Bases, b.Bases) || lasting)
}

type repoChannel struct {
	cfg      config.Config
	checkout git.Checkout
	cache    cacheFile[repoMemory]
	repoMemory
	unsaved bool

	// Checks of the refs are numbered, so that a branch waits for the one that it asked for and for no later one.
	wanted, checked int
	seen            uint64 // the stamp at the last reading by this process, good or bad
	failedAt        time.Time
	rewinds         int
	err, settings   error

	used, watched bool // by the rows of the last pass
	asked         bool // the remote, by this process
}

func newRepoChannel(cfg config.Config, checkout git.Checkout) *repoChannel {
	if main, ok := git.Locate(checkout.Main()); ok && main.Common == checkout.Common {
		checkout = main
	}
	c := &repoChannel{cfg: cfg, checkout: checkout, cache: cacheFile[repoMemory](cachePath(cfg, "repo", checkout.Common))}
	if c.repoMemory = c.cache.load(); c.Works == nil {
		c.Works = map[string]knownWork{}
	}
	c.seen = c.Stamp
	return c
}

func (c *repoChannel) public() Repo {
	r := Repo{Main: c.checkout.Main(), Err: errText(errors.Join(c.err, c.settings)), Asked: c.Remote.At}
	if c.Refs != nil {
		r.Remote, r.Base = c.Refs.Remote, c.Refs.Base
	}
	if c.watched {
		r.RemoteErr = c.Remote.Err
	}
	return r
}

func (c *repoChannel) save(rows map[string]*tracked) {
	if c.unsaved {
		maps.DeleteFunc(c.Works, func(id string, _ knownWork) bool { return rows[id] == nil })
		c.cache.store(c.repoMemory)
		c.unsaved = false
	}
}

// ReadRefs reads a repository's refs under its settings. Faulty settings count as far as they can be read.
func ReadRefs(ctx context.Context, checkout git.Checkout, remoteHead string) (git.Refs, error) {
	settings, _ := config.ForRepo(ctx, checkout)
	return git.ReadRefs(ctx, checkout, git.Target{Base: settings.Base, Remote: settings.Remote, RemoteHead: remoteHead})
}

// yardstick says what work is measured against: the base, or for an agent the branch of its plan.
func (c *repoChannel) yardstick(plan *Row) yardstick {
	y := yardstick{Refs: c.Refs, Stale: c.Stale}
	if plan == nil {
		return y
	}
	if y.PlanTip = plan.JoinedTip(c.Refs); y.PlanTip != "" {
		y.Plan = plan.Workspace.Branch
	}
	return y
}

// recheck has the stamp taken again, and gives the number of that check.
func (c *repoChannel) recheck() int {
	c.wanted++
	return c.wanted
}

// refsErrand reads the refs if they may have changed, and then calls moved.
func (c *repoChannel) refsErrand(moved func()) errand {
	if c.checked == c.wanted {
		return nil
	}
	check, stamp := c.wanted, c.checkout.RefStamp(filepath.Join(c.checkout.Main(), config.RepoFile))
	believed := c.err == nil && c.Refs != nil || c.err != nil && time.Since(c.failedAt) < retryEvery
	if stamp == c.seen && believed {
		c.checked = check
		return nil
	}
	c.seen = stamp
	old, remote, wasStale, at := c.Refs, c.Remote, c.Stale, time.Now()
	head := remote.Head
	return func(ctx context.Context) func() {
		_, settings := config.LoadRepo(c.checkout.Main())
		refs, err := ReadRefs(ctx, c.checkout, head)
		stale := remote.contradicts(old, &refs)
		rewound := err == nil && old != nil && !c.advanced(ctx, old.BaseTips("", wasStale), refs.BaseTips("", stale))
		return func() {
			if c.checked, c.err, c.settings = check, err, settings; err != nil {
				c.failedAt = time.Now()
				return
			}
			if rewound {
				clear(c.Works)
				c.rewinds++
			}
			if c.Stamp, c.unsaved = stamp, true; settings != nil || head != c.Remote.Head {
				c.Stamp = 0 // the next process has to see the fault too, or the remote's new default branch
			}
			if old == nil || !sameRefs(old, &refs) || stale != c.Stale {
				c.Stale = stale
				c.Remote.Doubted = c.Remote.Doubted || old != nil && overtaken(old, &refs)
				c.Refs, c.RefsAt = &refs, at
				moved()
			}
		}
	}
}

func sameRefs(a, b *git.Refs) bool {
	return a.Base == b.Base && a.Remote == b.Remote && a.PushRemote == b.PushRemote && maps.Equal(a.Tips, b.Tips) &&
		maps.Equal(a.Worktrees, b.Worktrees)
}

// advanced reports whether the base has only gained commits, so that what had landed still has.
func (c *repoChannel) advanced(ctx context.Context, old, now []string) bool {
	if len(old) == 0 || slices.Equal(old, now) {
		return true
	}
	lost, err := git.Dir(
		c.checkout.Main(),
	).Read(
		ctx,
		slices.Concat([]string{"rev-list", "-1"}, old, []string{"--not"}, now, []string{"--"})...)
	return err == nil && lost == ""
}
