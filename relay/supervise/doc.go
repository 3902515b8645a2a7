// Package supervise does what has to be done while nobody is looking: it rescues the sessions of a crashed daemon, and
// raises alerts.
//
// Any number of processes may supervise at once. Each duty is done under a lock, so that it is done once, and is looked
// at on every snapshot and every second, so that one that has failed is tried again. No duty waits for another, nor for
// a screen.
package supervise
