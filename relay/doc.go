// Package relay makes every change to sessions: it launches, answers, stops, continues and relaunches them.
//
// Each action reads the channels afresh instead of trusting what a screen showed, confirms its effect from the
// session's own state, and refuses under --read-only.
package relay
