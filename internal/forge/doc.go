// Package forge reads, opens and merges pull requests. GitHub, through its program gh, is the one forge that it knows.
//
// Logging in is left to gh, which is started only for a host that is known to be GitHub. Every text that comes
// from a forge is safe to show, bounded, and has its tokens masked. A failure to reach one is a *refusal.Refusal.
package forge
