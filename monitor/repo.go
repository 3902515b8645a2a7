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
	Watched            bool // it has unlanded rows, so the remote is polled
}

// repoMemory is what is known of a repository, shared through the cache so that a quiet one costs no process.
type repoMemory struct {
	Stamp  uint64
	Refs   *git.Refs
	RefsAt time.Time
	Remote remoteReading
	Works  map[string]knownWork // by row
}

type remoteReading struct {
	git.Advertised
	At       time.Time // the last answer
	Tried    time.Time
	Took     time.Duration
	Failures int
	Err      string
}

type knownWork struct {
	Span git.Span
	Work git.Work
}

// answers reports whether the comparison still holds. What the base has absorbed stays so while the base only
// advances; when it is rewound, all comparisons are dropped.
func (k knownWork) answers(s git.Span) bool {
	same := k.Span.Branch == s.Branch && k.Span.Tip == s.Tip && k.Span.Start == s.Start && k.Span.Since.Equal(s.Since)
	return same && (k.Work.InBase != "" || slices.Equal(k.Span.Bases, s.Bases))
}

type repoChannel struct {
	cfg      config.Config
	checkout git.Checkout
	cache    cacheFile[repoMemory]
	repoMemory
	unsaved  bool
	check    bool // the stamp must be taken again before the refs are believed
	reading  bool
	err      error
	settings error
	watched  bool
	asked    bool // by this process
}

func newRepoChannel(cfg config.Config, checkout git.Checkout) *repoChannel {
	if main, ok := git.Locate(checkout.Main()); ok && main.Common == checkout.Common {
		checkout = main
	}
	c := &repoChannel{cfg: cfg, checkout: checkout, cache: cacheFile[repoMemory](cachePath(cfg, "repo", checkout.Common)), check: true}
	if c.repoMemory = c.cache.load(); c.Works == nil {
		c.Works = map[string]knownWork{}
	}
	return c
}

func (c *repoChannel) public() Repo {
	r := Repo{Main: c.checkout.Main(), Err: text(errors.Join(c.err, c.settings)), Asked: c.Remote.At, Watched: c.watched}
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
	settings, _ := config.LoadRepo(checkout.Main())
	return git.ReadRefs(ctx, checkout, git.Target{Base: settings.Base, Remote: settings.Remote, RemoteHead: remoteHead})
}

// refsErrand reads the refs if they may have changed, and then calls moved.
func (c *repoChannel) refsErrand(moved func()) errand {
	if !c.check {
		return nil
	}
	c.check = false
	stamp := c.checkout.RefStamp(filepath.Join(c.checkout.Main(), config.RepoFile))
	if stamp == c.Stamp && c.Refs != nil {
		return nil
	}
	c.reading = true
	old, head, at := c.Refs, c.Remote.Head, time.Now()
	return func(ctx context.Context) func() {
		_, settings := config.LoadRepo(c.checkout.Main())
		refs, err := ReadRefs(ctx, c.checkout, head)
		rewound := err == nil && old != nil && !c.advanced(ctx, old.BaseTips(""), refs.BaseTips(""))
		return func() {
			c.reading, c.err, c.settings = false, err, settings
			if err != nil {
				return
			}
			if rewound {
				clear(c.Works)
			}
			if c.Stamp, c.unsaved = stamp, true; settings != nil {
				c.Stamp = 0 // the next process has to see the fault too
			}
			if old == nil || old.Base != refs.Base || old.Remote != refs.Remote || !maps.Equal(old.Tips, refs.Tips) || !maps.Equal(old.Worktrees, refs.Worktrees) {
				c.Refs, c.RefsAt = &refs, at
				moved()
			}
		}
	}
}

// advanced reports whether the base has only gained commits, so that what had landed still has.
func (c *repoChannel) advanced(ctx context.Context, old, now []string) bool {
	if len(old) == 0 || slices.Equal(old, now) {
		return true
	}
	lost, err := git.Dir(c.checkout.Main()).Read(ctx, slices.Concat([]string{"rev-list", "-1"}, old, []string{"--not"}, now, []string{"--"})...)
	return err == nil && lost == ""
}

// remoteErrand asks the remote for its branches, and fetches the base if it has commits that we lack.
func (c *repoChannel) remoteErrand(now time.Time, oneShot bool) errand {
	last, every := c.Remote, c.cfg.RemoteEvery
	if !c.watched || c.Refs == nil || c.reading || c.Refs.Remote == "" || every == 0 {
		return nil
	}
	wait := min(every<<min(last.Failures, 16), max(maxBackoff, every))
	if fresh := !c.asked && last.Took < quickRemote; !fresh && now.Sub(last.Tried).Abs() < wait || oneShot && c.asked {
		return nil
	}
	c.asked = true
	refs, dir := *c.Refs, git.Dir(c.checkout.Main())
	return func(ctx context.Context) func() {
		askCtx := ctx
		if oneShot {
			var cancel context.CancelFunc
			askCtx, cancel = context.WithTimeoutCause(ctx, oneShotRemote, errors.New("no answer within "+oneShotRemote.String()))
			defer cancel()
		}
		next := last
		next.Tried = time.Now()
		said, err := dir.AskRemote(askCtx, refs.Remote)
		next.Took = time.Since(next.Tried)
		fetched := false
		if err == nil {
			maps.DeleteFunc(said.Tips, func(branch, _ string) bool { return refs.Tip(branch) == "" })
			next.Advertised, next.At = said, next.Tried
			tip, private := said.Tips[refs.Base], refs.Tips[refs.FetchedRef(refs.Base)]
			lacking := tip != private && (private != "" || !slices.Contains(refs.BaseTips(""), tip))
			if fetched = tip != "" && lacking && !c.cfg.ReadOnly; fetched {
				err = dir.FetchPrivately(ctx, refs, refs.Base)
			}
		}
		if next.Err, next.Failures = text(err), 0; err != nil {
			next.Failures = last.Failures + 1
		}
		return func() {
			c.Remote, c.unsaved = next, c.unsaved || next.Took >= quickRemote || last.Took >= quickRemote || next.Head != last.Head
			if fetched || next.Head != last.Head && next.Head != refs.Base {
				c.Stamp, c.check = 0, true
			}
		}
	}
}

// pushed believes the remote, unless git has recorded a push since it was asked.
func (c *repoChannel) pushed(branch, tip string) bool {
	recorded := c.Refs.Tips[c.Refs.TrackingRef(branch)] == tip
	return tip != "" && (c.Remote.Tips[branch] == tip || recorded && c.RefsAt.After(c.Remote.At))
}
