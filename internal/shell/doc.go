// Package shell runs the commands that a user has approved: gates, setup commands and a plan's check.
//
// Whatever such a command writes is sanitised and has its tokens masked before anyone sees or stores it. If
// the program is killed while a command runs, that command's process group is ended too.
package shell
