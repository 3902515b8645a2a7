// Package tui is the dashboard. It only presents: what it shows comes from monitor's snapshots, and all else that it
// reads or does goes through the client interface, to the same code as the commands.
//
// View does no I/O, and Update only the small readings of choicesClient. A change runs in the background as a task,
// which quitting waits for or reports. A reading runs through fetch, which drops a result that a later reading has
// replaced. Monitoring, rescue and alerts run outside Bubble Tea, which stops while an attach or an editor has the
// terminal.
//
// All text passes through clean on its way to the screen, so none of it can act as a control sequence.
package tui
