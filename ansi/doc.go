// Package ansi turns foreign bytes into text that is safe to show.
//
// Nothing that it returns holds an escape sequence, a control character other than the newline, or a character that
// reorders text.
package ansi
