// Package files resolves paths, and copies and compares the files of working trees.
//
// A copy or a removal stays inside the folder that it is given, whatever links lie there.
package files
