package agent

import (
	"bufio"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"sync"
	"syscall"

	"handoff-tui/internal/filestamp"
)

const (
	// MaxRecord is the longest line of a transcript that is decoded. A longer one is skipped, with a notice.
	MaxRecord = 4 << 20
	// openWindow is how far back a result looks for its call.
	openWindow = 64
)

// Decoder adds one line of a file to a Transcript.
type Decoder func(t *Transcript, line []byte)

// Transcript is a conversation in a file with one record on each line. It is read from some point of the file to the
// end of the last whole line.
type Transcript struct {
	Path   string
	Decode Decoder
	Depth  Depth
	Whole  bool // it was read from the start of the file
	Stamp  filestamp.Stamp

	// The decoder sets these.
	Entries []Entry
	Queued  []Entry // the user's messages that have not reached the model, and are lost if its process ends
	Inputs  int     // messages from the user, queued ones included
	Reply   string  // the id of the model's latest reply
	Dir     string  // where the session stands, if its calls do not say
	Tasks   []Task  // the task list as it stands; nil until it is first used, and at the depth Steps
	Turn

	dropped  Entry // the latest step that Keep has forgotten
	early    []earlyResult
	start    int64  // where the reading began
	record   extent // the one that is being decoded
	offset   int64
	skipping bool // the offset is inside a line that is not wanted
	behind   bool
}

// ReadTail reads the end of a transcript: enough for the wanted number of entries, looking back at most reach bytes.
func ReadTail(path string, decode Decoder, want int, reach int64) (*Transcript, error) {
	return readTail(&Transcript{Path: path, Decode: decode}, want, reach)
}

// from gives a transcript of the same file and depth that has read nothing, and begins with the first whole line at or
// after an offset.
func (t *Transcript) from(offset int64) *Transcript {
	fresh := &Transcript{Path: t.Path, Decode: t.Decode, Depth: t.Depth, Whole: offset <= 0}
	if !fresh.Whole {
		fresh.start, fresh.offset, fresh.skipping = offset, offset-1, true
	}
	return fresh
}

func readTail(file *Transcript, want int, reach int64) (*Transcript, error) {
	const bytesPerEntry, growth = 2 << 10, 8
	size := filestamp.Of(file.Path).Size
	for window := min(int64(max(want, 8))*bytesPerEntry, reach); ; window = min(window*growth, reach) {
		t := file.from(size - window)
		if _, err := t.Advance(math.MaxInt64); err != nil {
			return nil, err
		}
		onlyAsides := len(t.Entries) > 0 && t.lastStep(t.Entries) == Entry{}
		enough := len(t.Entries) >= want && !onlyAsides
		if enough || t.Whole || window >= reach {
			return t, nil
		}
	}
}

// Tail is ReadTail for a session's transcript.
func (s *Session) Tail(want int, reach int64) (*Transcript, error) {
	return ReadTail(s.Backend.Transcript(s), s.Backend.Decode, want, reach)
}

// ErrReplaced is a transcript that has been moved, truncated or replaced, and must be found and read anew.
var ErrReplaced = errors.New("the transcript was moved or replaced")

var readers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 128<<10) }}

// Advance reads what has been appended, stopping after about limit bytes. It reports whether it read anything.
func (t *Transcript) Advance(limit int64) (bool, error) {
	stamp := filestamp.Of(t.Path)
	if t.Stamp.Exists() && (stamp.Inode != t.Stamp.Inode || stamp.Size < t.Stamp.Size) {
		return false, ErrReplaced
	}
	if stamp.Exists() && stamp.Size == t.offset {
		t.Stamp = stamp
		return false, nil
	}
	file, err := t.open()
	if err != nil {
		return false, err
	}
	defer file.Close()
	if !t.skipping && !atLineStart(file, t.offset) { // it was truncated, and has since grown past the old end
		return false, ErrReplaced
	}
	t.Stamp = stamp
	start := t.offset
	if err := t.readLines(io.NewSectionReader(file, start, stamp.Size-start), start+min(limit, stamp.Size)); err != nil {
		return false, err
	}
	t.behind = t.offset-start >= limit && t.offset < stamp.Size
	return t.offset > start, nil
}

// open does not wait if a pipe has taken the file's place.
func (t *Transcript) open() (*os.File, error) {
	return os.OpenFile(t.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// readLines decodes whole lines until the input ends or the offset has reached stop.
func (t *Transcript) readLines(from io.Reader, stop int64) error {
	in, _ := readers.Get().(*bufio.Reader)
	defer readers.Put(in)
	in.Reset(from)
	var long []byte
	for t.offset < stop {
		part, err := in.ReadSlice('\n')
		switch whole := err == nil; {
		case t.skipping:
			t.offset, t.skipping = t.offset+int64(len(part)), !whole
		case len(long)+len(part) > MaxRecord:
			t.record = extent{offset: t.offset}
			t.Add(Entry{Kind: Notice, At: t.Stamp.Time(), Text: "a record of over 4 MiB is left out"})
			t.offset, t.skipping = t.offset+int64(len(long)+len(part)), !whole
			long = nil
		case whole:
			if len(long) > 0 {
				part, long = append(long, part...), long[:0]
			}
			t.record = extent{t.offset, len(part)}
			t.offset += int64(len(part))
			t.Decode(t, part)
		default:
			long = append(long, part...)
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
	return nil
}

func atLineStart(file *os.File, offset int64) bool {
	if offset == 0 {
		return true
	}
	var before [1]byte
	_, err := file.ReadAt(before[:], offset-1)
	return err == nil && before[0] == '\n'
}

// Behind reports whether Advance stopped at its limit with more still to read.
func (t *Transcript) Behind() bool { return t.behind }

// Add appends an entry of the record that is being decoded, and returns it for the decoder to fill in.
func (t *Transcript) Add(e Entry) *Entry {
	if t.Depth > Steps {
		e.Detail = &Detail{Place: Place{record: t.record}}
		if n := len(t.Entries); n > 0 && t.Entries[n-1].Detail.record == t.record {
			e.Detail.index = t.Entries[n-1].Detail.index + 1
		}
	}
	t.Entries = append(t.Entries, e)
	return &t.Entries[len(t.Entries)-1]
}

func (t *Transcript) recent() []Entry { return t.Entries[max(len(t.Entries)-openWindow, 0):] }

// OpenCall is the call with this id, if it has no result yet, or nil.
func (t *Transcript) OpenCall(id string) *Entry {
	return t.FindOpen(func(e *Entry) bool { return e.ID == id })
}

// FindOpen is the oldest call without a result that fits, or nil.
func (t *Transcript) FindOpen(fits func(*Entry) bool) *Entry {
	recent := t.recent()
	for i := range recent {
		if e := &recent[i]; e.Open && fits(e) {
			return e
		}
	}
	return nil
}

// OpenCalls lists the calls that have no result yet, oldest first.
func (t *Transcript) OpenCalls() []Entry {
	var open []Entry
	for _, e := range t.recent() {
		if e.Open {
			open = append(open, e)
		}
	}
	return open
}

// AbandonCalls closes the calls for which no result will come.
func (t *Transcript) AbandonCalls() {
	recent := t.recent()
	for i := range recent {
		if e := &recent[i]; e.Open {
			e.close("no result", true)
		}
	}
}

// Close gives a call the result that is in the record being decoded.
func (t *Transcript) Close(call *Entry, result string, failed bool) {
	call.close(result, failed)
	if call.Detail != nil {
		call.Detail.result = t.record
	}
}

func (e *Entry) close(result string, failed bool) {
	e.Open, e.Failed = false, failed
	e.ID, e.Input = "", ""
	e.Result = result
}

// Take removes and returns the leading entries that can no longer change, or all of them.
func (t *Transcript) Take(all bool) []Entry {
	n := len(t.Entries)
	if !all {
		n = t.settled()
	}
	taken := t.Entries[:n]
	t.Keep(len(t.Entries) - n)
	return taken
}

func (t *Transcript) settled() int {
	if i := slices.IndexFunc(t.recent(), func(e Entry) bool { return e.Open }); i >= 0 {
		return len(t.Entries) - len(t.recent()) + i
	}
	return len(t.Entries)
}

// Keep forgets all but the last n entries.
func (t *Transcript) Keep(n int) {
	if extra := len(t.Entries) - n; extra > 0 {
		t.dropped = t.lastStep(t.Entries[:extra])
		t.Entries, t.Whole = slices.Clone(t.Entries[extra:]), false
	}
}

// lastStep is the latest entry that is no aside, among some leading entries and those forgotten before them.
func (t *Transcript) lastStep(entries []Entry) Entry {
	for _, e := range slices.Backward(entries) {
		if !e.Aside {
			return e
		}
	}
	return t.dropped
}

// Repeats counts how often the latest call has been made in a row, with the same result, in this turn. A call that
// waits is never counted.
func (t *Transcript) Repeats() (last Entry, times int) {
	var open Entry
	for _, e := range slices.Backward(t.Entries) {
		switch {
		case e.Kind == Prompt, e.Kind == Notice, e.Waits:
			return last, times
		case e.Kind != Call:
		case e.Open:
			open = e
		case times > 0 && e.Checksum != last.Checksum, open.Open && (e.Tool != open.Tool || e.Text != open.Text):
			return last, times
		default:
			last, times = e, times+1
		}
	}
	return last, times
}
