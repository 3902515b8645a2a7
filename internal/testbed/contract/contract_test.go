package contract_test

import (
	"testing"

	"handoff-tui/internal/testbed"
	"handoff-tui/internal/testbed/contract"
)

func TestMain(m *testing.M) { testbed.Main(m, nil) }

func TestStandIn(t *testing.T) { contract.Run(t, testbed.New) }

func TestBackends(t *testing.T) { contract.RunBackends(t, testbed.New) }
