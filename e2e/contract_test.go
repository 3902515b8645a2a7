//go:build e2e && linux

package e2e

import (
	"testing"

	"handoff-tui/internal/testbed/contract"
)

func TestContract(t *testing.T) { contract.Run(t, realBed) }

func TestBackends(t *testing.T) { contract.RunBackends(t, realBed) }
