// Package send delivers a handoff to a tmux pane, a background session, the clipboard or a file.
//
// The text never goes through a pane or a session: they get one line that names a private file. Nothing is typed into
// a pane that fails the filters or shows a dialog, and a delivery is reported only once the line has been seen to
// arrive.
package send
