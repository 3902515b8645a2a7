package daemon

import (
	"testing"
	"time"

	"handoff-tui/internal/agent"
)

// socket is a probe whose socket accepts while the process lives.
type socket struct{ process agent.DaemonProcess }

func (s *socket) Process() agent.DaemonProcess { return s.process }

func (s *socket) Connect() agent.Reach {
	if s.process.Alive {
		return agent.Accepting
	}
	return agent.Unreachable
}

func TestADaemonThatLeavesInGoodOrderHasAMomentToBeReplaced(t *testing.T) {
	start := time.Now()
	var (
		up      = agent.DaemonProcess{Present: true, Alive: true, PID: 7}
		crashed = agent.DaemonProcess{Present: true, PID: 7}
		gone    = agent.DaemonProcess{}
	)
	type reading struct {
		second  int
		process agent.DaemonProcess
		want    State
	}
	for name, readings := range map[string][]reading{
		"an update":              {{0, up, Up}, {10, gone, Up}, {11, up, Up}},
		"a stop":                 {{0, up, Up}, {10, gone, Up}, {13, gone, Up}, {14, gone, Down}},
		"a crash":                {{0, up, Up}, {10, crashed, Down}, {11, gone, Down}},
		"a command in the gap":   {{1, agent.DaemonProcess{Left: start}, Up}},
		"a command after it":     {{5, agent.DaemonProcess{Left: start}, Down}},
		"nothing is known of it": {{0, gone, Down}},
	} {
		probe := &socket{}
		channel := &Channel{probe: probe}
		for _, r := range readings {
			probe.process = r.process
			now := start.Add(time.Duration(r.second) * time.Second)
			if got := channel.Read(r.process, agent.Listing{Sessions: []*agent.Session{{PID: 42}}}, now).State; got != r.want {
				t.Errorf("%s: it is %s at second %d, want %s", name, got, r.second, r.want)
			}
		}
	}
}
