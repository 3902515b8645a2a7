// Package review keeps what a user has seen of a session's diff and has said about it, and sends the comments.
//
// A comment stays stored until the session has it or the user deletes it, and two dashboards send it once between them.
// It never answers a prompt. Tokens are masked in all that is stored and sent, and under --read-only nothing is either.
package review
