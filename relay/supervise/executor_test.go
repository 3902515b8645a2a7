package supervise

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"handoff-tui/internal/activity"
	"handoff-tui/internal/agent/backends"
	"handoff-tui/internal/config"
	"handoff-tui/internal/proc"
	"handoff-tui/monitor"
)

func scratchConfig(t testing.TB) config.Config {
	t.Helper()
	home := t.TempDir()
	cfg, err := backends.Load(proc.Env{"HOME=" + home}, home)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

// sleeper is a pretend session that a policy wants woken for as long as it is paused.
type sleeper struct {
	t     *testing.T
	cfg   config.Config
	clock time.Time
	awake atomic.Bool
	tries atomic.Int32
	wake  func(context.Context) error

	silent bool // its action leaves nothing to log
}

func newSleeper(t *testing.T) *sleeper {
	return &sleeper{t: t, cfg: scratchConfig(t), clock: time.Now(), wake: func(context.Context) error { return nil }}
}

func (w *sleeper) snapshot() *monitor.Snapshot {
	row := &monitor.Row{ID: "7c5dcf5d", Name: "sleeper"}
	if !w.awake.Load() {
		row.Verdict = monitor.Paused
	}
	return &monitor.Snapshot{Rows: []*monitor.Row{row}}
}

func (w *sleeper) policy(s *monitor.Snapshot, _ config.Settings, _ time.Time) []action {
	if s.Rows[0].Verdict != monitor.Paused {
		return nil
	}
	return []action{{
		key: "wake", row: s.Rows[0], retries: 1,
		entry: activity.Entry{Kind: activity.Continued, Text: "woken", Reason: "it slept"}, failure: "not woken",
		run: func(ctx context.Context, _ config.Config, entry *activity.Entry) error {
			w.tries.Add(1)
			if w.silent {
				entry.Text = ""
			}
			return w.wake(ctx)
		},
	}}
}

// supervisor is one more process, which shares only files with the others.
func (w *sleeper) supervisor() *executor {
	e := newExecutor(w.cfg)
	e.policies = []policy{w.policy}
	e.read = func(context.Context, config.Config, string) *monitor.Snapshot { return w.snapshot() }
	e.now = func() time.Time { return w.clock }
	return e
}

// after lets time pass, and has a new supervisor do what is then due.
func (w *sleeper) after(wait time.Duration) {
	w.clock = w.clock.Add(wait)
	e := w.supervisor()
	e.check(w.t.Context(), w.cfg, w.snapshot())
	e.group.Wait()
}

// interrupt ends a supervisor in the middle of the action, which leaves the files as a kill does.
func (w *sleeper) interrupt(tookEffect bool) {
	ctx, cancel := context.WithCancel(w.t.Context())
	defer cancel()
	wake := w.wake
	w.wake = func(context.Context) error {
		w.awake.Store(tookEffect)
		cancel()
		return ctx.Err()
	}
	e := w.supervisor()
	e.check(ctx, w.cfg, w.snapshot())
	e.group.Wait()
	w.wake = wake
}

func (w *sleeper) expect(tries int32, logged string) {
	w.t.Helper()
	entries, _ := activity.For(w.cfg).Read()
	var sentences []string
	for _, e := range entries {
		sentences = append(sentences, e.Sentence())
		if !e.Unasked || e.Name != "sleeper" {
			w.t.Errorf("the entry is %+v", e)
		}
	}
	if got := strings.Join(sentences, "; "); w.tries.Load() != tries || got != logged {
		w.t.Fatalf("%d tries and %q, want %d and %q", w.tries.Load(), got, tries, logged)
	}
}

func TestAnActionIsDoneOnceThoughItStaysDue(t *testing.T) {
	w := newSleeper(t)
	release := make(chan struct{})
	w.wake = func(context.Context) error {
		<-release
		return nil
	}
	first, second := w.supervisor(), w.supervisor()
	first.check(t.Context(), w.cfg, w.snapshot())
	second.check(t.Context(), w.cfg, w.snapshot())
	close(release)
	first.group.Wait()
	second.group.Wait()
	w.after(time.Hour)
	w.expect(1, "woken: it slept")
	if first.check(t.Context(), w.cfg, w.snapshot()) {
		t.Error("a finished action keeps the supervisor running")
	}
}

func TestAStaleSnapshotStartsNothing(t *testing.T) {
	w := newSleeper(t)
	stale, e := w.snapshot(), w.supervisor()
	w.awake.Store(true)
	e.check(t.Context(), w.cfg, stale)
	e.group.Wait()
	w.expect(0, "")
}

func TestAnActionThatWasCutShortAfterItsEffectIsOnlyLogged(t *testing.T) {
	w := newSleeper(t)
	w.interrupt(true)
	w.after(settleTime)
	w.after(settleTime)
	w.expect(1, "woken: it slept")
}

func TestAnActionThatWasCutShortBeforeItsEffectIsTriedAgain(t *testing.T) {
	w := newSleeper(t)
	w.interrupt(false)
	w.after(time.Second)
	w.expect(1, "")
	w.after(settleTime)
	w.expect(2, "woken: it slept")
}

func TestAFailureIsTriedAgainAndThenLogged(t *testing.T) {
	w := newSleeper(t)
	w.wake = func(context.Context) error { return errors.New("no answer") }
	w.after(0)
	w.after(time.Second)
	w.expect(1, "")
	w.after(retryAfter)
	w.after(time.Hour)
	w.expect(2, "not woken: no answer")
}

func TestAnActionThatWasNotDueAfterAllMayComeAgain(t *testing.T) {
	w := newSleeper(t)
	wake := w.wake
	w.wake = func(context.Context) error { return errNotDue }
	w.after(0)
	w.wake = wake
	w.after(retryAfter)
	w.expect(2, "woken: it slept")
}

func TestAnActionThatSilentlyDidNothingIsTriedAgainEverLessOften(t *testing.T) {
	w := newSleeper(t)
	w.silent = true
	w.wake = func(context.Context) error { return nil }
	for _, wait := range []time.Duration{0, retryAfter, retryAfter, retryAfter} {
		w.after(wait)
	}
	w.expect(3, "")
	w.silent = false
	w.after(time.Hour)
	w.expect(4, "woken: it slept")
}
