//go:build e2e && linux

package e2e

import (
	"testing"

	"handoff-tui/internal/testbed/acceptance"
)

func TestAcceptance(t *testing.T) { acceptance.Run(t, acceptance.Real, realBed) }
