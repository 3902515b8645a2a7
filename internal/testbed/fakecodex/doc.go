// Package fakecodex is a small fake of the Codex CLI, for tests: a daemon that speaks the part of the protocol that we
// use and writes rollouts, and the commands that start, restart and attach to it. It has no sandbox.
//
// Its scripted model also answers the real CLI in the end-to-end tests, and the same contract is held against both.
package fakecodex
