package supervise

import (
	"context"
	"errors"
	"time"

	"handoff-tui/internal/activity"
	"handoff-tui/internal/config"
	"handoff-tui/monitor"
)

// policies is all that is done unasked.
var policies = []policy{
	rescueDaemon,
	reviveKilled,
	sendLost,
	confirmLaunches,
	handOff,
	switchAtLimit,
	pushForSandboxed,
	wakeAfterLimit,
	drivePlans,
	followPulls,
}

// policy lists the actions that are due. It is pure: it reads no file and no clock, and changes nothing. It is asked on
// every snapshot and every second, and once more on a fresh reading just before one of its actions is carried out.
//
// A policy must stop listing an action once the session's own state, or the ledger, shows its effect. That is how an
// action that was cut short by a kill is found to have happened, or is tried again.
type policy func(s *monitor.Snapshot, settings config.Settings, now time.Time) []action

// action is one thing to do, once.
type action struct {
	// key names the occasion, and is the same in every process: for example the kind, the session's id and the time at
	// which its limit lifts. It is stored, so it holds no foreign text.
	key string

	// row is what is acted on, or nil for the daemon. A row has one action at a time.
	row *monitor.Row

	// entry goes to the activity log when the action has succeeded. It needs a Kind, a Text and a Reason. An action
	// whose entry has no Text is not logged, unless it fails.
	entry activity.Entry

	// failure is the Text of the entry if the last try fails, such as "could not be told to go on".
	failure string

	// retries is how many more tries follow a failure. A try that a kill cuts short does not count.
	retries int

	run work
}

// work does an action, on a goroutine of its own, and may take minutes. It may improve the entry with what it learns.
type work func(ctx context.Context, cfg config.Config, entry *activity.Entry) error

// errNotDue is from work that has found nothing to do. It is no failure, and the occasion may come again.
var errNotDue = errors.New("it is no longer due")

const daemonSubject = "daemon"

// subject is what the action's lock is named after.
func (a action) subject() string {
	if a.row == nil {
		return daemonSubject
	}
	return a.row.ID
}
