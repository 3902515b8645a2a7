package main

import (
	"testing"

	"handoff-tui/internal/testbed"
	"handoff-tui/internal/testbed/acceptance"
)

func TestMain(m *testing.M) { testbed.Main(m, map[string]func(){"handoff-tui": main}) }

func TestAcceptance(t *testing.T) { acceptance.Run(t, acceptance.StandIn, testbed.New) }
