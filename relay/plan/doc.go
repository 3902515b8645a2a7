// Package plan runs an approved plan as waves of successors, and joins their work on one branch.
//
// It keeps no progress of its own: every step is the one that progress.Derive gives for the ledger, git and the
// channels as they are, so a run that is killed goes on where it was. The base is never touched.
package plan
