package claude

import (
	"testing"
	"time"

	"handoff-tui/internal/agent"
)

func TestAJobIsStartingUntilItsRestartedWorkerHasAFile(t *testing.T) {
	for _, job := range []Job{
		{Reported: Crashed, Tempo: TempoIdle},
		{Reported: Resuming, Tempo: TempoActive},
		{Reported: Running, Tempo: TempoIdle},
	} {
		s := Session{Job: &job, Hosted: true}
		s.State = s.derive(time.Now())
		if phase := s.Phase(agent.Evidence{Now: time.Now()}); phase != agent.Starting {
			t.Errorf("a job that is %s has the phase %v", job.Reported, phase)
		}
	}
}
