package batch

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"handoff-tui/internal/config"
	"handoff-tui/internal/refusal"
	"handoff-tui/monitor"
	"handoff-tui/relay/land"
	"handoff-tui/relay/worktree"
)

// sideBySide bounds the dry runs, launches and stops that go on at once.
const sideBySide = 8

// Request is an action with the rows or handoffs that it is for.
type Request interface {
	// Prepare makes the dry run. It changes nothing of the user's.
	Prepare(context.Context, config.Config) (*Batch, error)
}

// Verb names an action, such as "land", "landing" and "landed".
type Verb struct{ Do, Doing, Done string }

// The actions.
var (
	Landing    = Verb{"land", "landing", "landed"}
	CleaningUp = Verb{"clean up", "cleaning up", "cleaned up"}
	Stopping   = Verb{"stop", "stopping", "stopped"}
	Launching  = Verb{"launch", "launching", "launched"}
	Dismissing = Verb{"dismiss", "dismissing", "dismissed"}
)

// Batch is the dry run of one action on many items.
type Batch struct {
	Verb   Verb
	About  string  // what holds for every item, or ""
	Items  []*Item // in the order in which they are done
	InTurn bool    // each begins when the one before it has ended
}

// Item is one row or handoff. Its texts are safe to show.
type Item struct {
	ID   string // of a row, or the path of a handoff
	Name string
	Repo string // the main checkout, or ""
	land.Brief
	Steps   []string
	Gates   []string
	LeftOut refusal.List // why nothing is done to it

	// Of a launch. The setup has to be approved before the run.
	Setup                 worktree.Setup
	Model, PermissionMode string

	Ungated     bool // a landing whose base names no gate
	Discardable bool // a cleanup that is left out only because it would lose work

	Do func(context.Context, land.Progress) (Outcome, error)
}

// Outcome is what an action has to say.
type Outcome struct {
	ID     string // of the row; for a launch, of the new one
	Detail string // such as "in main as 4f2c1ab"
	Notes  []string

	InReview bool // a landing has left the work in a pull request, and Detail says all that it did
}

// State is how an item ended.
type State string

// The states. An item is not tried once the run has been interrupted.
const (
	Done     State = "done"
	InReview State = "in review" // it was done, and has not landed yet
	Failed   State = "failed"
	LeftOut  State = "left out"
	NotTried State = "not tried"
)

// Result is what became of an item.
type Result struct {
	Item  *Item
	State State
	Outcome
	Err error // of one that failed
}

// Progress follows a run. Unless the batch runs in turn, it is called from several goroutines.
type Progress struct {
	Begin func(*Item) land.Progress
	End   func(Result)
}

// Included lists the items that are not left out.
func (b *Batch) Included() []*Item {
	var items []*Item
	for _, item := range b.Items {
		if len(item.LeftOut) == 0 {
			items = append(items, item)
		}
	}
	return items
}

// Run does the action to every item that is not left out.
func (b *Batch) Run(ctx context.Context, p Progress) Summary {
	s := Summary{Verb: b.Verb, Results: make([]Result, len(b.Items))}
	limit := sideBySide
	if b.InTurn {
		limit = 1
	}
	each(len(b.Items), limit, func(i int) { s.Results[i] = b.Items[i].run(ctx, p) })
	return s
}

func (item *Item) run(ctx context.Context, p Progress) Result {
	r := Result{Item: item, State: Done}
	switch {
	case len(item.LeftOut) > 0:
		r.State = LeftOut
	case ctx.Err() != nil:
		r.State = NotTried
	default:
		if r.Outcome, r.Err = item.Do(ctx, p.Begin(item)); r.Err != nil {
			r.State = Failed
		} else if r.InReview {
			r.State = InReview
		}
		p.End(r)
	}
	return r
}

// each calls work with the numbers below n, in their order and at most limit at once.
func each(n, limit int, work func(i int)) {
	var group errgroup.Group
	group.SetLimit(limit)
	for i := range n {
		group.Go(func() error {
			work(i)
			return nil
		})
	}
	_ = group.Wait()
}

// Text says in a few words what was done, or why it was not.
func (r Result) Text(v Verb) string {
	gate, red := errors.AsType[*land.GateError](r.Err)
	switch {
	case r.State == Done:
		return strings.TrimSpace(v.Done + " " + r.Detail)
	case r.State == InReview:
		return r.Detail
	case r.State == LeftOut:
		return "left out: " + strings.Join(r.Item.LeftOut.Lines(), "; ")
	case r.State == NotTried:
		return string(NotTried)
	case errors.Is(r.Err, context.Canceled):
		return "interrupted"
	case red:
		return "blocked: " + monitor.GateFailure(gate.Command, gate.Output)
	case r.Blocked():
		return "blocked: " + r.Err.Error()
	}
	return r.Err.Error()
}

// Blocked reports whether a landing met a red gate or a conflict, which the successor can be asked to mend.
func (r Result) Blocked() bool {
	_, red := errors.AsType[*land.GateError](r.Err)
	_, conflict := errors.AsType[*land.ConflictError](r.Err)
	return red || conflict
}

// Summary is how a run ended.
type Summary struct {
	Verb    Verb
	Results []Result // in the order of the items
}

// In lists the results that are in a state.
func (s Summary) In(state State) []Result {
	var results []Result
	for _, r := range s.Results {
		if r.State == state {
			results = append(results, r)
		}
	}
	return results
}

// Complete reports whether the action was done to every item.
func (s Summary) Complete() bool { return len(s.In(Done))+len(s.In(InReview)) == len(s.Results) }

// Err counts the results and names each failure, or is nil if every item that was included is done.
func (s Summary) Err() error {
	lines := []string{s.String()}
	for _, r := range slices.Concat(s.In(Failed), s.In(NotTried)) {
		lines = append(lines, r.Item.Name+": "+r.Text(s.Verb))
	}
	if len(lines) == 1 {
		return nil
	}
	return errors.New(strings.Join(lines, "\n"))
}

// String counts the results, as in "5 landed, 1 failed".
func (s Summary) String() string {
	counts := []string{fmt.Sprint(len(s.In(Done)), " ", s.Verb.Done)}
	for _, state := range []State{InReview, Failed, LeftOut, NotTried} {
		if n := len(s.In(state)); n > 0 {
			counts = append(counts, fmt.Sprint(n, " ", state))
		}
	}
	return strings.Join(counts, ", ")
}
