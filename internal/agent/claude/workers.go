package claude

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/proc"
)

// liveWorker is a worker's file with what the kernel says of its process.
type liveWorker struct {
	workerFile
	info proc.Info
}

// liveWorkers reads the files of the workers that still run.
func (r *Registry) liveWorkers() (live []liveWorker, failure error) {
	entries, err := os.ReadDir(r.Home.Path("sessions"))
	if !errors.Is(err, fs.ErrNotExist) {
		failure = err
	}
	files := make(map[string]*cached[workerFile], len(entries))
	for _, entry := range entries {
		stem, ok := strings.CutSuffix(entry.Name(), ".json")
		pid, err := strconv.Atoi(stem)
		if !ok || err != nil {
			continue
		}
		file := cmp.Or(r.workers[stem], new(cached[workerFile]))
		files[stem] = file
		file.refresh(r.Home.Path("sessions", entry.Name()))
		if err := file.failure(); err != nil {
			if _, running := proc.Inspect(pid); running && time.Since(file.stamp.Time()) > tornGrace {
				failure = err
			}
		} else if info, alive := proc.Alive(file.value.PID, file.value.ProcStart); alive {
			live = append(live, liveWorker{file.value, info})
		}
	}
	r.workers = files
	return live, failure
}

// processes sorts the live workers by job. Of two for one job, the newer counts.
func (r *Registry) processes(live []liveWorker) (map[string]Process, Listing) {
	var listing Listing
	processes, started := map[string]Process{}, map[string]int64{}
	for _, w := range live {
		worker := agent.Worker{
			PID: w.PID, Agent: backendName, Session: w.JobID, Dir: w.Cwd, Prompting: Status(w.Status) == Waiting,
			Interactive: w.interactive(),
		}
		listing.Workers = append(listing.Workers, worker)
		if worker.Interactive {
			listing.Interactive = append(listing.Interactive, r.interactiveSession(w.workerFile, w.info, listing.Interactive))
		} else if w.JobID != "" && w.StartedAt >= started[w.JobID] {
			started[w.JobID], processes[w.JobID] = w.StartedAt, w.process(w.info)
		}
	}
	r.interactive = listing.Interactive
	return processes, listing
}
