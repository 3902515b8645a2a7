// Package debuglog writes the log file of --debug.
//
// Any package logs by calling slog.Debug. Until Start is called, the default logger drops those calls. A caller whose
// arguments cost something to build asks slog.Default().Enabled first. No caller logs a prompt, the environment or a
// file's content.
//
// The file is private to the user. Every value in it has its tokens masked and a bounded length, and both the size of
// a file and the number of files are bounded.
package debuglog
