// Package claude is the agent.Backend for Claude Code: all that we know of its files, its commands, its wording and its
// keystrokes.
//
// The files are undocumented, so every reader tolerates fields that it does not know and reports shapes that it does
// not. Fields that hold tokens or settings are never decoded, so they cannot reach any output. Where the files prove
// to disagree with `claude agents --json`, that command is used instead, for actions as for watching.
package claude
