package claude

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/filestamp"
	"handoff-tui/internal/proc"
)

// Registry rebuilds `claude agents --json --all` from files and process liveness. It keeps what it has decoded, and
// is for one goroutine.
type Registry struct {
	Home Home
	Skip agent.Skip // may be nil

	jobsStamp filestamp.Stamp
	jobs      map[string]*slot
	order     []*slot
	workers   map[string]*cached[workerFile]
	roster    cached[rosterFile]
	listErr   error

	interactive []*Session // as last read
}

const stateFile = "/state.json"

type slot struct {
	id      string
	dir     string           // that holds all jobs
	file    cached[*jobFile] // without its value, once the job has been made of that
	job     *Job
	session *Session
	settled bool // nothing runs that could change its file
}

// Listing is one reading of the registry.
type Listing struct {
	Sessions    []*Session // a session that has not changed keeps its pointer
	Interactive []*Session
	Workers     []agent.Worker // every live one, interactive ones too
	SkippedLive int
	Err         error // the list of jobs cannot be read; Sessions is then as last seen
	DecodeErr   error // another file does not decode, so some sessions may be wrong
}

// Read looks at every session that can have changed by itself, or at all of them.
func (r *Registry) Read(all, daemonAlive bool) Listing {
	now := time.Now()
	var jobs sync.WaitGroup
	if r.jobs == nil { // somebody waits for the first reading
		jobs.Go(func() { r.list(all) })
	} else {
		r.list(all)
	}
	r.roster.refresh(r.Home.Path("daemon", "roster.json"))
	workers, decodeErr := r.liveWorkers()
	jobs.Wait()
	processes, listing := r.processes(workers)
	listing.Err, listing.DecodeErr = r.listErr, errors.Join(decodeErr, r.roster.failure())
	runs := r.runs(processes, daemonAlive)
	read := r.order
	if r.Skip != nil {
		read, listing.SkippedLive = r.wanted(runs)
	}
	refresh(read, all, runs)
	listing.Sessions = make([]*Session, 0, len(read))
	for _, s := range read {
		if s.job == nil {
			continue
		}
		run := runs[s.id]
		next := Session{ID: s.id, Job: s.job, Process: run.Process, Hosted: run.hosted, Restarts: run.restarts}
		next.State = next.derive(now)
		s.settled = run.quiet() && s.job.Err == nil && now.Sub(s.file.stamp.Time()) > startGrace
		if !next.equal(s.session) {
			s.session = new(next)
		}
		listing.Sessions = append(listing.Sessions, s.session)
	}
	return listing
}

// jobRun is what the workers and the roster say of a job.
type jobRun struct {
	Process
	hosted   bool
	restarts int
}

func (r jobRun) quiet() bool { return r.PID == 0 && !r.hosted }

func (r *Registry) runs(processes map[string]Process, daemonAlive bool) map[string]jobRun {
	runs := make(map[string]jobRun, len(processes))
	for id, process := range processes {
		runs[id] = jobRun{Process: process}
	}
	for id, host := range r.roster.value.Workers {
		run := jobRun{Process: processes[id], hosted: daemonAlive, restarts: max(host.Attempt-1, 0)}
		if !daemonAlive {
			_, run.hosted = proc.Alive(host.PID, host.ProcStart)
		}
		runs[id] = run
	}
	return runs
}

// wanted gives the jobs that are not skipped. One whose process is about to start never is.
func (r *Registry) wanted(runs map[string]jobRun) (read []*slot, skippedLive int) {
	folder, err := filestamp.Open(r.Home.Path("jobs"))
	if err != nil {
		return r.order, 0
	}
	defer folder.Close()
	for _, s := range r.order {
		run := runs[s.id]
		starting := run.hosted && run.PID == 0
		if !r.Skip(s.id, folder.Below(s.id+stateFile), agent.Worker{PID: run.PID, Dir: run.Dir}) || starting {
			read = append(read, s)
		} else if run.PID != 0 {
			skippedLive++
		}
	}
	return read, skippedLive
}

// refresh reads the files that may have changed, side by side if many are new.
func refresh(jobs []*slot, all bool, runs map[string]jobRun) {
	const share = 64 // new files for one goroutine
	var unread []*slot
	for _, s := range jobs {
		if !s.file.read {
			unread = append(unread, s)
		} else if all || !s.settled || !runs[s.id].quiet() {
			s.refresh()
		}
	}
	var reading errgroup.Group
	reading.SetLimit(runtime.GOMAXPROCS(0))
	for slots := range slices.Chunk(unread, share) {
		reading.Go(func() error {
			for _, s := range slots {
				s.refresh()
			}
			return nil
		})
	}
	_ = reading.Wait()
}

func (s Session) equal(other *Session) bool {
	if other == nil {
		return false
	}
	s.converted = other.converted
	return s == *other
}

func (s *slot) refresh() {
	path := s.dir + "/" + s.id + stateFile
	if !s.file.refresh(path) {
		return
	}
	switch err := s.file.err; {
	case errors.Is(err, fs.ErrNotExist):
		s.job = nil
	case err != nil || s.file.value == nil || s.file.value.State == "":
		last := Job{Name: s.id, Created: s.file.stamp.Time(), Updated: s.file.stamp.Time()}
		if s.job != nil {
			last = *s.job
		}
		last.Err = cmp.Or(err, errors.New(path+" names no state"))
		s.job = &last
	default:
		s.job = s.file.value.job(s.id)
	}
	s.file.value = nil
}

// list finds the jobs' folders.
func (r *Registry) list(always bool) {
	dir := r.Home.Path("jobs")
	stamp := filestamp.Of(dir)
	if !always && r.jobs != nil && r.listErr == nil && stamp == r.jobsStamp {
		return
	}
	entries, err := os.ReadDir(dir)
	r.listErr = nil
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.listErr = err
		return
	}
	jobs := make(map[string]*slot, len(entries))
	r.order = r.order[:0]
	for _, entry := range entries {
		id := entry.Name()
		if !entry.IsDir() || !validID(id) {
			continue
		}
		s := r.jobs[id]
		if s == nil {
			s = &slot{id: id, dir: dir}
		}
		jobs[id], r.order = s, append(r.order, s)
	}
	r.jobs, r.jobsStamp = jobs, stamp
}

// validID admits only what is safe as an argument and on a screen.
func validID(id string) bool {
	return id != "" && id[0] != '-' && strings.Trim(id, "0123456789abcdefghijklmnopqrstuvwxyz-") == ""
}

// Unsettled lists the folders of the jobs whose state may change at any moment. That of a busy worker cannot before
// the worker's own file has.
func (r *Registry) Unsettled() []string {
	var dirs []string
	for _, s := range r.order {
		busy := s.session != nil && s.session.Status == Busy
		hasOrAwaitsFile := s.job != nil || time.Since(r.jobsStamp.Time()) < startGrace
		if !busy && !s.settled && hasOrAwaitsFile {
			dirs = append(dirs, r.Home.Path("jobs", s.id))
		}
	}
	return dirs
}

// Session reads one session as it is now, or nil.
func (h Home) Session(id string) *Session {
	s := &slot{id: id, dir: h.Path("jobs")}
	r := Registry{Home: h, jobsStamp: filestamp.Of(h.Path("jobs")), jobs: map[string]*slot{id: s}, order: []*slot{s}}
	for _, session := range r.Read(false, (&Prober{Home: h}).Process().Alive).Sessions {
		if session.ID == id {
			return session
		}
	}
	return nil
}
