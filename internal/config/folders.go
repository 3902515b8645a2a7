package config

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
)

// SupervisorDir is the part of the state folder that belongs to the first agent's config folder: who supervises its
// sessions, what was done to them, and the activity log.
func (c Config) SupervisorDir() string {
	sum := sha256.Sum256([]byte(c.Agents[0].Info().Home))
	return filepath.Join(c.StateDir, "supervisor", fmt.Sprintf("%x", sum[:8]))
}
