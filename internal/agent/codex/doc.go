// Package codex is the agent.Backend for the Codex CLI: a client of its shared daemon, and a reader of the rollout file
// in which it logs each thread.
//
// Only a launch, a reply, an attach, a fork and a rescue start the daemon. Every exchange with it has a deadline. A
// thread is subscribed to only to read or answer its request, or to learn why it is quiet. A status, a request or an
// end of a turn that is not known here makes the session's phase unknown. Nothing is sent that would have Codex mark a
// folder as trusted.
package codex
