// Package task runs slow work in the background for an owner that must never wait.
package task

import (
	"context"
	"sync"
)

// Task is slow work. It runs on a goroutine of its own and must not touch its owner's state. The function that it
// returns is run on the owner's goroutine, and may.
type Task func(context.Context) (apply func())

// Kind groups the tasks that share a limit.
type Kind string

// MaxOfKind is how many tasks of one kind run at once.
const MaxOfKind = 4

type key struct {
	kind    Kind
	subject string
}

// Result is a task that has finished, and has yet to be applied.
type Result struct {
	key   key
	apply func()
}

// Runner bounds the tasks in flight. One that finds no room is not queued: its owner asks again later. All its methods
// are for the owner's goroutine.
type Runner struct {
	ctx      context.Context
	inFlight map[key]bool
	count    map[Kind]int
	results  chan Result
	group    sync.WaitGroup
}

// NewRunner makes a runner for some number of kinds, whose tasks end with the context.
func NewRunner(ctx context.Context, kinds int) *Runner {
	return &Runner{ctx: ctx, inFlight: map[key]bool{}, count: map[Kind]int{}, results: make(chan Result, kinds*MaxOfKind)}
}

// Start runs the task that due gives, if that is not nil. Due is not called if there is no room, or if a task of this
// kind is already in flight for the subject.
func (r *Runner) Start(kind Kind, subject string, due func() Task) {
	k := key{kind, subject}
	if !r.HasRoom(kind) || r.inFlight[k] {
		return
	}
	work := due()
	if work == nil {
		return
	}
	r.inFlight[k] = true
	r.count[kind]++
	r.group.Go(func() { r.results <- Result{k, work(r.ctx)} })
}

// HasRoom reports whether another task of this kind may start.
func (r *Runner) HasRoom(kind Kind) bool { return r.count[kind] < MaxOfKind }

// InFlight reports whether a task of this kind has been started for a subject, and has yet to be applied.
func (r *Runner) InFlight(kind Kind, subject string) bool { return r.inFlight[key{kind, subject}] }

// Results delivers each task as it finishes.
func (r *Runner) Results() <-chan Result { return r.results }

// Apply applies a result, with any others that are waiting, and lists their kinds.
func (r *Runner) Apply(first Result) []Kind {
	var kinds []Kind
	for result := first; ; result = <-r.results {
		result.apply()
		delete(r.inFlight, result.key)
		r.count[result.key.kind]--
		kinds = append(kinds, result.key.kind)
		if len(r.results) == 0 {
			return kinds
		}
	}
}

// Idle reports whether no task is in flight.
func (r *Runner) Idle() bool { return len(r.inFlight) == 0 }

// Running reports whether a task of this kind is in flight.
func (r *Runner) Running(kind Kind) bool { return r.count[kind] > 0 }

// Wait returns once every task has finished.
func (r *Runner) Wait() { r.group.Wait() }
