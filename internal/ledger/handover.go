package ledger

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/filestamp"
)

// handoverExtension keeps a release that knows no handovers from taking one for a record.
const handoverExtension = ".handover"

// Stage is how far a Handover has come. Each is stored before its work begins.
type Stage string

// The stages of a handover that is under way, in their order.
const (
	Asking    Stage = "asking"    // the request for a handoff may have been sent
	Asked     Stage = "asked"     // it has been, and the session is to answer
	Saving    Stage = "saving"    // the session is stopped, and its handoff is completed and saved
	Launching Stage = "launching" // the successor may have been started
	Resuming  Stage = "resuming"  // no successor starts, and the session is told so
)

// The ways in which a handover ends without a successor. One that has launched a successor is removed.
const (
	Postponed Stage = "postponed" // it was not needed
	Failed    Stage = "failed"    // the session goes on
	Halted    Stage = "halted"    // the chain has ended before its work did
)

// Handover is one session's way from the request for a handoff to the launch of its successor.
type Handover struct {
	Version int       `json:"version"`
	Session string    `json:"session"`
	Key     string    `json:"key"` // of the successor's record; it also marks our messages to the session
	Stage   Stage     `json:"stage"`
	Began   time.Time `json:"began"`
	Updated time.Time `json:"updated"`

	Reason    string    `json:"reason"` // why it began
	Automatic bool      `json:"automatic,omitempty"`
	WriteOnly bool      `json:"write_only,omitempty"` // the user wants the handoff, and no successor
	Overrides Overrides `json:"overrides,omitzero"`

	RunnerPID   int    `json:"runner_pid,omitempty"` // the process that is at it
	RunnerStart string `json:"runner_start,omitempty"`

	AskedAt  time.Time `json:"asked_at,omitzero"`
	AskedPID int       `json:"asked_pid,omitempty"` // a request that is still queued dies with this process
	Answered bool      `json:"answered,omitempty"`  // no model is to be asked any more
	Answer   string    `json:"answer,omitempty"`    // until the handoff is saved. Tokens are masked
	Path     string    `json:"path,omitempty"`      // of the saved handoff
	Progress Progress  `json:"progress,omitzero"`   // for the successor's record
	Launched time.Time `json:"launched,omitzero"`   // when the launch was begun

	Message string `json:"message,omitempty"`  // what the session is told if no successor starts
	Outcome Stage  `json:"outcome,omitempty"`  // that follows Resuming
	Why     string `json:"why,omitempty"`      // no successor was started
	RetryAt int    `json:"retry_at,omitempty"` // the context from which one is begun again unasked; 0 for never

	Failures int `json:"failures,omitempty"` // of the session's automatic handovers, up to and including this one
}

// Overrides are what the user wants to be different in the successor.
type Overrides struct {
	Agent          string   `json:"agent,omitempty"`
	Name           string   `json:"name,omitempty"`
	Model          string   `json:"model,omitempty"`
	PermissionMode string   `json:"permission_mode,omitempty"`
	Carry          []string `json:"carry,omitempty"` // paths are absolute
}

// UnderWay reports whether there is a handover, and it has steps left.
func (h *Handover) UnderWay() bool { return h.At(Asking, Asked, Saving, Launching, Resuming) }

// At reports whether there is a handover, and it is at one of the stages.
func (h *Handover) At(stages ...Stage) bool { return h != nil && slices.Contains(stages, h.Stage) }

// Handover reads a session's handover.
func (l Ledger) Handover(session string) (Handover, error) {
	return load[Handover](l.path(session, handoverExtension), session, Version, "record of a handover: remove it")
}

func (h Handover) header() (version int, key string) { return h.Version, h.Session }

// PutHandover stores a handover, in place of its session's earlier one. The caller holds that session's lock.
func (l Ledger) PutHandover(h Handover) error {
	h.Version = Version
	return store(l, l.path(h.Session, handoverExtension), h)
}

// RemoveHandover forgets a session's handover, if it has one.
func (l Ledger) RemoveHandover(session string) error {
	if err := os.Remove(l.path(session, handoverExtension)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

type handoverEntry struct {
	stamp    filestamp.Stamp
	handover *Handover
}

// readHandovers decodes the handovers among a folder's files. One that has not changed keeps its pointer.
func (r *Reader) readHandovers(files []fs.DirEntry, into *Contents) {
	known := r.handovers
	r.handovers = nil
	for _, file := range files {
		session, ok := strings.CutSuffix(file.Name(), handoverExtension)
		if !ok || strings.HasPrefix(session, ".") {
			continue
		}
		e := known[session]
		if stamp := filestamp.Of(r.Ledger.path(session, handoverExtension)); e.handover == nil || stamp != e.stamp {
			h, err := r.Ledger.Handover(session)
			if err != nil {
				if !errors.Is(err, fs.ErrNotExist) {
					into.Err = errors.Join(into.Err, err)
				}
				continue
			}
			e = handoverEntry{stamp, &h}
		}
		if r.handovers == nil {
			r.handovers, into.Handovers = map[string]handoverEntry{}, map[string]*Handover{}
		}
		r.handovers[session], into.Handovers[session] = e, e.handover
	}
}
