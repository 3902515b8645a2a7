// Package testbed gives a test a world of its own: a home, a repository with a remote, a claude and terminals.
//
// Nothing in it reaches the machine's own claude, home folder, daemon or tmux server. Beds are independent, so tests
// may run in parallel, and each ends its processes and removes its files when its test ends. Only tests import it.
package testbed
