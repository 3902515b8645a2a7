// Package tty runs a program on a terminal of its own, and joins the user's terminal to it. However the program ends,
// the user's terminal is restored.
package tty
