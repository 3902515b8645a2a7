// Package refusal says why something is not done, and what to do about it.
//
// Every refusal has a cause and a repair, each one line that is safe to show. A warning has the same shape, and is
// told apart only by the list that it is in.
package refusal
