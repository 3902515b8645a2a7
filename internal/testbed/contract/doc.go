// Package contract is what we rely on in the Claude Code CLI, written as tests.
//
// The same suite runs against the stand-in and against the real CLI, so the stand-in cannot drift from it unnoticed.
// It reads the CLI's files with decoders of its own, so that a mistake in ours cannot hide a difference.
package contract
