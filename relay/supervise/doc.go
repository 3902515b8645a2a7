// Package supervise does what has to be done while nobody is looking.
//
//	Snapshot ─┬─► policies (pure) ─► executor: lock, read afresh, claim, run ─► activity
//	          └─► recorder: transitions since the last supervisor looked ─────► activity, alert_command
//
// One process of a config folder holds the role: a dashboard or a command through Run, or else the detached one that
// Ensure starts, through Serve. Two may overlap for a moment as the role changes hands, so nothing relies on the role
// to happen once: actions have their claims, and transitions and alerts their stored state. No action waits for
// another, nor for a screen.
package supervise
