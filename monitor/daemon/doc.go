// Package daemon is the channel that says whether an agent's background service is there. It reads the service's pid
// file and process, and connects to its socket without sending anything.
package daemon
