// Package land integrates a successor's branch, tears down what the successor leaves, and brings that back on request.
//
// The base moves only by fast-forward, only to a commit that passed the gates, and on the remote first. Nothing is
// removed before it has been kept: commits under recovery refs, and files beside the ledger. A branch of the remote
// goes only when the remote's base, freshly fetched, has its work. What is left to do is read from the repository, so
// a run that was killed is finished by the next.
//
// A pull request is one more target of the same steps. Its branch is never rewritten or pushed by force, a merge is
// pinned to the commit that was shown, and only the base, freshly fetched, proves that the work has landed.
//
// Steps, refusals, notes and the texts of errors are safe to show. Paths, branch names and gate commands are exact.
package land
