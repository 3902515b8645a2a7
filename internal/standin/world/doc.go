// Package world makes a scratch home, with a repository and a claude, for the demo and for tests.
//
// A world inherits no environment and reaches nothing of the user's. Closing it ends its processes and removes its
// files.
package world
