package branch

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"handoff-tui/internal/cache"
	"handoff-tui/internal/config"
	"handoff-tui/internal/git"
	"handoff-tui/internal/refusal"
	"handoff-tui/internal/task"
	"handoff-tui/internal/text"
)

// retryEvery is how often refs are read that could not be, and have not changed.
const retryEvery = 5 * time.Second

// RepoReading is what the channel says of a whole repository.
type RepoReading struct {
	Main, Remote, Base string
	Err                string    // of git, or of the repository's settings
	Asked              time.Time // when the remote last answered
	RemoteErr          string

	Forge      string           // the repository's name there, while a branch is watched for its pull request
	ForgeAsked time.Time        // when that was last tried
	ForgeErr   *refusal.Refusal // why it cannot be asked
}

// repoMemory is what is known of a repository. It is shared through the cache, so that a quiet one costs no process.
type repoMemory struct {
	Stamp  uint64
	Refs   *git.Refs
	RefsAt time.Time
	Stale  string // the tracking ref of the base, if the remote was last seen elsewhere
	Remote remoteReading
	Works  map[string]knownWork // by session
}

// knownWork is a comparison with its question.
type knownWork struct {
	Span      git.Span
	WholeBase bool // it is measured against all the tips of the base, whose rewinding is noticed
	Work      git.Work
}

// answers reports whether the comparison still holds. A base that has the commits themselves keeps them while it only
// advances, and when it is rewound all comparisons are dropped. Content can be reverted by any new commit.
func (k knownWork) answers(question knownWork) bool {
	a, b := k.Span, question.Span
	hasCommits := k.Work.InBase != "" && k.Work.Ahead == 0
	lasting := hasCommits && k.WholeBase && question.WholeBase
	return a.SameWork(b) && (slices.Equal(a.Bases, b.Bases) || lasting)
}

// Repo follows one repository for all the sessions in it. It is for one goroutine.
type Repo struct {
	cfg      config.Config
	checkout git.Checkout
	cache    cache.File[repoMemory]
	repoMemory
	unsaved  bool
	baseTips []string // which all comparisons share

	surveyed   map[string]surveyed      // by session, until its reading takes it
	registered func() git.Registrations // read at most once for each check of the refs

	// Checks of the refs are numbered, so that a branch waits for the one that it asked for and for no later one.
	wanted, checked int
	seen            uint64 // the stamp at the last reading by this process, good or bad
	failedAt        time.Time
	rewinds         int
	err, settings   error

	used, watched bool // by the sessions of the last pass
	asked         bool // the remote, by this process

	pulls pullWatch
}

// NewRepo starts from what the cache has of a checkout's repository.
func NewRepo(cfg config.Config, checkout git.Checkout) *Repo {
	if main, ok := git.Locate(checkout.Main()); ok && main.Common == checkout.Common {
		checkout = main
	}
	r := &Repo{cfg: cfg, checkout: checkout, cache: cache.For[repoMemory](cfg.Cache(), "repo", checkout.Common)}
	r.repoMemory = r.cache.Load()
	if r.Works == nil {
		r.Works = map[string]knownWork{}
	}
	if r.Refs != nil {
		r.baseTips = r.Refs.BaseTips("", r.Stale)
	}
	r.seen, r.surveyed = r.Stamp, map[string]surveyed{}
	return r
}

// BeginPass forgets which sessions are in the repository. Each one's Observe says so again.
func (r *Repo) BeginPass() {
	r.used, r.watched = false, false
	r.pulls.looked = false
	clear(r.pulls.wanted)
}

// Used reports whether any session has its branch here.
func (r *Repo) Used() bool { return r.used }

// Watched reports whether a session in it is busy, or has work whose fate is still open.
func (r *Repo) Watched() bool { return r.watched }

func (r *Repo) use(s Subject, reading *Reading) {
	r.used = true
	r.watched = r.watched || s.Busy
	if reading != nil {
		// Until its worktree is gone, landed work is watched for a revert on the remote.
		removable := reading.Made && !s.Workspace.Gone
		r.watched = r.watched || reading.Unlanded() || removable
	}
}

// Reading sums up the repository.
func (r *Repo) Reading() RepoReading {
	reading := RepoReading{Main: r.checkout.Main(), Err: text.OfError(errors.Join(r.err, r.settings)), Asked: r.Remote.At}
	if r.Refs != nil {
		reading.Remote, reading.Base = r.Refs.Remote, r.Refs.Base
	}
	if r.watched {
		reading.RemoteErr, reading.ForgeErr = r.Remote.Err, r.pulls.failure()
	}
	if len(r.pulls.wanted) > 0 {
		reading.Forge, reading.ForgeAsked = r.pulls.store.forge.Name(), r.pulls.memory.Tried
	}
	return reading
}

// Save writes to the cache what has been learned, for the sessions that still exist.
func (r *Repo) Save(exists func(id string) bool) {
	maps.DeleteFunc(r.surveyed, func(id string, _ surveyed) bool { return !exists(id) })
	if r.unsaved {
		maps.DeleteFunc(r.Works, func(id string, _ knownWork) bool { return !exists(id) })
		r.cache.Store(r.repoMemory)
		r.unsaved = false
	}
}

// ReadRefs reads a repository's refs under its settings. Faulty settings count as far as they can be read.
func ReadRefs(ctx context.Context, checkout git.Checkout) (git.Refs, error) {
	settings, _ := config.ForRepo(ctx, checkout)
	return git.ReadRefs(ctx, checkout, settings.Target(""))
}

// baseline says what work is measured against: the base, or for an agent the branch of its plan.
func (r *Repo) baseline(plan *Subject) baseline {
	b := baseline{refs: r.Refs, stale: r.Stale, tips: r.baseTips, registered: r.registered}
	if plan == nil {
		return b
	}
	if b.planTip = plan.JoinedTip(r.Refs); b.planTip != "" {
		b.plan = plan.Workspace.Branch
	}
	return b
}

// Recheck has the next RefsTask look whether the refs have changed, and gives the number of that check.
func (r *Repo) Recheck() int {
	r.wanted++
	return r.wanted
}

// RefsTask reads the refs if they may have changed. If they have, it then calls moved.
func (r *Repo) RefsTask(moved func()) task.Task {
	if r.checked == r.wanted {
		return nil
	}
	check, stamp := r.wanted, r.checkout.RefStamp(filepath.Join(r.checkout.Main(), config.RepoFile))
	r.registered = sync.OnceValue(r.checkout.Registrations)
	believed := r.Refs != nil
	if r.err != nil {
		believed = time.Since(r.failedAt) < retryEvery
	}
	if stamp == r.seen && believed {
		r.checked = check
		return nil
	}
	r.seen = stamp
	before, at, hasProofs := r.repoMemory, time.Now(), r.hasProofsByContent()
	return func(ctx context.Context) func() {
		old, head := before.Refs, before.Remote.Head
		settings, settingsErr := config.ForRepo(ctx, r.checkout)
		refs, err := git.ReadRefs(ctx, r.checkout, settings.Target(head))
		stale := before.Remote.contradicts(old, &refs)
		tips := refs.BaseTips("", stale)
		var move baseMove
		if err == nil && old != nil {
			move = r.readMove(ctx, old.BaseTips("", before.Stale), tips, hasProofs)
		}
		return func() {
			r.checked = check
			r.err, r.settings = err, settingsErr
			if err != nil {
				r.failedAt = time.Now()
				return
			}
			r.follow(move)
			r.Stamp, r.unsaved = stamp, true
			if settingsErr != nil || head != r.Remote.Head {
				r.Stamp = 0 // the next process has to see the fault too, or the remote's new default branch
			}
			if old != nil && sameRefs(old, &refs) && stale == r.Stale {
				return
			}
			if old != nil && privateRefStale(old, &refs) {
				r.Remote.Doubted = true
			}
			r.Refs, r.RefsAt = &refs, at
			r.Stale, r.baseTips = stale, tips
			moved()
		}
	}
}

func sameRefs(a, b *git.Refs) bool {
	sameTarget := a.Base == b.Base && a.Remote == b.Remote && a.PushRemote == b.PushRemote
	samePlaces := slices.Equal(a.Addresses, b.Addresses) && slices.Equal(a.PushAddresses, b.PushAddresses)
	sameBranches := maps.Equal(a.Tips, b.Tips) && maps.Equal(a.PublishedAs, b.PublishedAs)
	return sameTarget && samePlaces && sameBranches && a.Folder == b.Folder && maps.Equal(a.Worktrees, b.Worktrees)
}
