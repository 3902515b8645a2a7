// Package monitor tells the truth about each background session from four channels that are read separately: the
// daemon, the registry, the log and the branch.
//
//	file events, the clock ──► pass ──► Judge ──► Snapshot ──► subscribers (the newest wins)
//	                            ▲ │
//	                            └─┴─ errands: git, the remote, the CLI, the search for handoffs
//
// A pass reads files and pids and never waits for a subprocess. Whatever needs one is an errand, which runs in the
// background, at most one of its kind at a time, and whose result starts another pass. A Snapshot is never changed.
//
// Nothing of the user's is written. The package writes only to the cache folder, and to refs of its own.
package monitor

import "time"

const (
	daemonEvery   = 750 * time.Millisecond // is the daemon's process still there?
	passEvery     = 2 * daemonEvery        // live workers, transcripts, refs
	sweepEvery    = 15 * time.Second       // everything, in case an event was missed
	searchEvery   = time.Minute            // every worktree, for handoffs
	gather        = 2 * time.Millisecond   // events this close together share a pass
	transcriptLag = 200 * time.Millisecond // the CLI writes what led to a transition this long after it
	connectEvery  = 10 * time.Second
	socketGrace   = time.Second // a live daemon is without its socket while it starts and exits
	orphanLife    = time.Minute // a worker outlives its daemon by about this much
	refereeEvery  = 10 * time.Minute
	secondLook    = time.Second
	distrustEvery = 2 * time.Second  // polling the CLI, once the files have proved wrong
	dirtyEvery    = 15 * time.Second // `git status` in the worktree of a busy session
	retryEvery    = 5 * time.Second  // refs that could not be read, and have not changed
	maxBackoff    = 10 * time.Minute
	quickRemote   = 50 * time.Millisecond // a remote this quick is asked afresh by every one-shot command
	oneShotRemote = 3 * time.Second
	sleepGap      = 30 * time.Second // a pause this long means that the machine slept
	turnGrace     = 15 * time.Second // the CLI takes a moment to classify a finished turn

	retriesToStall = 3
	repeatsToStall = 5
	logEntries     = 24      // kept per live session: enough to see a loop
	logReach       = 8 << 20 // how far back they are looked for
	maxErrands     = 4       // of one kind
	maxEvents      = 2048
)
