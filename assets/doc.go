// Package assets holds the texts that are built into the program.
package assets
