// Package mockapi serves the Messages API from package script, so that the real CLI plays the stand-in's scenarios.
package mockapi
