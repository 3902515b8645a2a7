package proc

import "runtime/debug"

// ShedMemory is for a process that goes on to wait. It returns its spare heap.
func ShedMemory() { debug.FreeOSMemory() }
