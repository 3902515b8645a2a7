// Package acceptance is what a user can count on, written as scenarios that drive the handoff-tui program from outside.
//
// Each is written once. The fast tests run them against the stand-in, and the end-to-end tests against the real CLI.
package acceptance
