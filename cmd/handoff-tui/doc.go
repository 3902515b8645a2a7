// Command handoff-tui launches, watches and lands the successors of Claude Code and Codex sessions.
//
// Data goes to stdout, and progress and errors to stderr. The exit code is 0 when all is well, 1 for a refusal or a
// failure, 64 for a mistake in usage, and for status and health 2 when the daemon is down or frozen and 3 when the
// registry is unreadable.
package main
