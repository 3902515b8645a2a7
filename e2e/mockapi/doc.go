// Package mockapi serves the Messages API from package script, so that the real CLI plays the stand-in's scenarios.
// It serves the Responses API from package fakecodex in the same way.
package mockapi
