package git

import (
	"context"
	"fmt"
	"sync/atomic"
)

// The oldest git that works. It brought `merge-tree --stdin`.
const oldestMajor, oldestMinor = 2, 39

var versionChecked atomic.Bool

// CheckVersion gives an error if git is missing or too old. Once git has passed, it is not asked again.
func CheckVersion(ctx context.Context) error {
	if versionChecked.Load() {
		return nil
	}
	out, err := Dir("/").Read(ctx, "version")
	if err != nil {
		return fmt.Errorf("git cannot be run (%w): install git %d.%d or later", err, oldestMajor, oldestMinor)
	}
	if err := checkVersion(out); err != nil {
		return err
	}
	versionChecked.Store(true)
	return nil
}

func checkVersion(output string) error {
	var major, minor int
	if _, err := fmt.Sscanf(output, "git version %d.%d", &major, &minor); err != nil {
		return nil // a build with another form of version is assumed to work
	}
	oldMinor := major == oldestMajor && minor < oldestMinor
	if major < oldestMajor || oldMinor {
		return fmt.Errorf("git %d.%d is too old: install git %d.%d or later", major, minor, oldestMajor, oldestMinor)
	}
	return nil
}
