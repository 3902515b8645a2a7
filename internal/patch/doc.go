// Package patch holds a diff as files, hunks and lines, and answers what a review asks of it: which words of a line
// have changed, where a line is now, and what is new since it was last read.
//
// A line is known by its content and its neighbours, never by a commit or by its number alone, so the answers hold
// after a rebase or an amend. The package runs no program and stores nothing. Paths and texts are as the repository has
// them, and have to pass package ansi on their way to a terminal.
package patch
