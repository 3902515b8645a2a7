// Package hop hands a session off: it gets its handoff, saves it, stops the session and launches the successor.
//
// Each step is stored in a ledger.Handover before it is taken, under a lock of the session's. A run that is killed is
// taken up by the next one, which looks for the effect of the last step instead of repeating it. The old session and
// its commands have ended before a successor starts in its folder, and if none starts, the old session goes on.
//
// A model's answer is only ever text for the successor to read. Its folder, scope and settings are the old session's.
package hop
