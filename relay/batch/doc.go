// Package batch does one action to many rows or handoffs, after one confirmation.
//
// A Request gives a Batch, which is the dry run: it reads the rows once, and changes nothing. Running it does to each
// item only what that showed, since every action checks again as it does alone. An item that fails or is left out never
// holds up the others.
package batch
