// Package activity stores what happened to the sessions of one config folder, and what was done to them unasked.
//
// The log has one line of JSON for each entry. Any number of processes may append to it and read it. It is bounded in
// size, its tokens are masked, and a line that was cut short costs only itself. A later release may add fields and
// kinds, and must go on reading testdata/activity.jsonl, which is never edited.
package activity
