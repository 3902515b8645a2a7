package proc

import (
	"time"

	"golang.org/x/sys/unix"
)

// Slept is how long the machine has been suspended since it booted.
func Slept() time.Duration {
	var with, without unix.Timespec
	_ = unix.ClockGettime(clockWithSleep, &with)
	_ = unix.ClockGettime(clockWithoutSleep, &without)
	return time.Duration(with.Nano() - without.Nano())
}
