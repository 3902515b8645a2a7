package agent

import (
	"errors"
	"io/fs"
)

// Follower reads a session's transcript as it grows, and finds it again when it has been moved or replaced.
type Follower struct {
	Want  int   // how many entries it reads back at the start; 0 reads from the start of the file
	Reach int64 // how far back it looks for them
	Depth Depth
	Path  string // the file to read, if it is not the session's own: that of a subagent

	Transcript *Transcript // nil until it has been found
	logID      string
}

// Followed is what one call of Advance did.
type Followed int

// The outcomes.
const (
	Unchanged Followed = iota
	Grew
	Reopened // Transcript is a new one, which may repeat entries of the old
)

// Advance reads about limit bytes at most of what has been appended. Without a transcript it gives fs.ErrNotExist.
func (f *Follower) Advance(s *Session, limit int64) (Followed, error) {
	if f.Transcript != nil && f.logID == s.LogID {
		grew, err := f.Transcript.Advance(limit)
		switch {
		case errors.Is(err, ErrReplaced), errors.Is(err, fs.ErrNotExist):
		case grew:
			return Grew, err
		default:
			return Unchanged, err
		}
	}
	f.Transcript, f.logID = nil, s.LogID
	file := &Transcript{Path: f.Path, Decode: s.Backend.Decode, Depth: f.Depth}
	if file.Path == "" {
		file.Path = s.Backend.Transcript(s)
	}
	if file.Path == "" {
		return Unchanged, fs.ErrNotExist
	}
	if f.Want == 0 {
		f.Transcript = file.from(0)
		_, err := f.Transcript.Advance(limit)
		return Reopened, err
	}
	t, err := readTail(file, f.Want, f.Reach)
	if err != nil {
		return Unchanged, err
	}
	t.Keep(f.Want)
	f.Transcript = t
	return Reopened, nil
}
