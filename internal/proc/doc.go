// Package proc runs subprocesses and inspects pids.
//
// A child started by Run has a deadline, no controlling terminal and no open stdin, so it can neither prompt nor
// hang its caller, and it is ended together with its own children.
package proc
