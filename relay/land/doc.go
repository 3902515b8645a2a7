// Package land integrates a successor's branch, tears down what the successor leaves, and brings that back on request.
//
// The base moves only by fast-forward, only to a commit that passed the gates, and on the remote first. Nothing is
// removed before it has been kept: commits under recovery refs, and files beside the ledger. A branch of the remote
// goes only when the remote's base, freshly fetched, has its work. What is left to do is read from the repository, so
// a run that was killed is finished by the next.
//
// Steps, refusals, notes and the texts of errors are safe to show. Paths, branch names and gate commands are exact.
package land
