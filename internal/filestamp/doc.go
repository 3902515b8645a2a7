// Package filestamp tells whether a file has changed, with one system call and no allocation.
package filestamp
