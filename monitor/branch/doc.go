// Package branch is the channel that says what work git shows for a session, and whether the base has it.
//
// A Repo holds what the sessions of one repository share: its refs, and what its remote and its forge say. A Channel
// follows one session's branch. Both only read: they take no lock, write no index, and move no ref of the user's.
package branch
