// Package ledger stores what was launched, and nothing that can be observed instead.
//
// Every file is private to the user and replaced atomically, so any number of processes may read and write at once. A
// record that cannot be read is reported and left as it is.
//
// # Changing the format
//
// Two releases may run at once on the same ledger. A write therefore keeps every field of a record or a teardown that
// this release does not know, at any depth. Such a field goes only with the object that holds it: when that object is
// cleared or, in a list, when its entry is changed or removed.
//
// Add a field without raising the version if its zero value means what its absence meant before, and if an older
// release that ignores it still does no harm. Never rename a field, or give an old name a new type or meaning.
//
// Raise the version only if an older release would do harm by acting on the file. That release then reports the file
// and leaves it alone. Every earlier version must go on opening whole: testdata holds a sample of each, which is never
// edited.
package ledger
