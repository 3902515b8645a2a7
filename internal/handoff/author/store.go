package author

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"handoff-tui/ansi"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
)

const lockTimeout, lockRetry = 30 * time.Second, 5 * time.Millisecond

// store is the root of the main worktree, as the home of memory records.
type store string

// record is a numbered file of an agent: a memory record or a journal entry.
type record struct {
	handoff.Handoff
	number int
}

func (s store) path(parts ...string) string {
	return filepath.Join(string(s), handoff.MemoryDir, filepath.Join(parts...))
}

// numbered lists a folder's records in order, unread.
func numbered(dir string) []record {
	entries, _ := os.ReadDir(dir)
	var records []record
	for _, entry := range entries {
		if n, ok := handoff.Numbered(entry.Name()); ok && !entry.IsDir() {
			records = append(records, record{handoff.Handoff{Path: filepath.Join(dir, entry.Name())}, n})
		}
	}
	slices.SortFunc(records, func(a, b record) int { return a.number - b.number })
	return records
}

func newest(dir string) record {
	records := numbered(dir)
	if len(records) == 0 {
		return record{}
	}
	last := records[len(records)-1]
	return record{handoff.Read(last.Path), last.number}
}

// last is an agent's latest record, or the zero record.
func (s store) last(agent string) record { return newest(s.path("handoffs", agent)) }

// agents lists the folders under handoffs or journal. An agent named after a branch with a slash has a nested one.
func (s store) agents(folder string) []string {
	var agents []string
	_ = fs.WalkDir(os.DirFS(s.path(folder)), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != "." {
			agents = append(agents, name)
		}
		return nil
	})
	return agents
}

// add writes a record, and then what refers to it. The lock keeps our own writers' index lines in order; it is the
// exclusive creation of files that protects against other tools, which take no lock.
func (s store) add(ctx context.Context, f Facts, text, summary string) (string, error) {
	scratch, err := PrivateFolder(string(s))
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	lock := flock.New(filepath.Join(scratch, "memory.lock"))
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return "", fmt.Errorf("another writer holds %s; try again when it has ended: %w", lock.Path(), err)
	}
	defer func() { _ = lock.Unlock() }()

	last := s.last(f.Agent)
	f.PreviousSHA = cmp.Or(last.Field("sha"), f.PreviousSHA)
	text = withAllSections(f, text)
	path, err := publish(scratch, counted(s.path("handoffs", f.Agent), last.number), func(n int) string {
		f.Sequence = last.number + 1 + n
		return Compose(handoff.Memory, f, text)
	})
	if err != nil {
		return "", err
	}
	written := record{handoff.Read(path), f.Sequence}
	lines := s.unlisted(f.Agent, last.number) + indexLine(f.Agent, written, summary)
	if err := errors.Join(s.index(scratch, lines), s.journal(scratch, f, written), s.removePresence(f.Agent)); err != nil {
		return path, fmt.Errorf("the record is written, but not all that refers to it: %w", err)
	}
	return path, nil
}

// unlisted gives the index lines of the records whose writers crashed before adding them.
func (s store) unlisted(agent string, upTo int) (lines string) {
	index := handoff.ReadIndex(string(s))
	for _, r := range slices.Backward(numbered(s.path("handoffs", agent))) {
		if _, listed := index[handoff.Record{Agent: agent, Sequence: r.number}]; listed {
			break
		}
		r.Handoff = handoff.Read(r.Path)
		if r.number <= upTo && r.Format == handoff.Memory {
			lines = indexLine(agent, r, "") + lines
		}
	}
	return lines
}

func counted(dir string, last int) attempt {
	return func(n int) string { return filepath.Join(dir, fmt.Sprintf("%04d.md", last+1+n)) }
}

func indexLine(agent string, r record, summary string) string {
	timestamp := ansi.Line(r.Field("timestamp"))
	return fmt.Sprintf("- [%04d] %s (%s) — %s\n", r.number, agent, timestamp, cmp.Or(ansi.Line(summary), r.Title))
}

// index appends in a single write. Replacing the file instead would lose a line that another tool appends meanwhile.
func (s store) index(scratch, lines string) error {
	path := filepath.Join(string(s), handoff.IndexFile)
	if err := create(scratch, path, "# Handoff Index\n\n"+lines); !errors.Is(err, fs.ErrExist) {
		return err
	}
	old, err := handoff.ReadFile(path)
	if err != nil {
		return err
	}
	if len(old) == 0 {
		lines = "# Handoff Index\n\n" + lines
	} else if !strings.HasSuffix(string(old), "\n") {
		lines = "\n" + lines
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteString(lines)
	return errors.Join(err, file.Close())
}

func (s store) journal(scratch string, f Facts, r record) error {
	entry := fmt.Sprintf("---\ntype: handoff\nagent: %s\ntimestamp: %s\n---\n\n", f.Agent, f.Now.Format(time.RFC3339))
	entry += fmt.Sprintf("Handed off at %s. Done: %d items. Remaining: %d items.\n",
		cmp.Or(f.SHA, "no commit"), len(r.Items("Done")), len(r.Items("Remaining")))
	dir := s.path("journal", f.Agent)
	_, err := publish(scratch, counted(dir, newest(dir).number), unchanging(entry))
	return err
}

func (s store) removePresence(agent string) error {
	if err := os.Remove(s.path("active", agent+".json")); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// storeOf finds the store that a record belongs to, even one that was copied elsewhere in its repository.
func storeOf(path string) store {
	if root, _, ok := strings.Cut(path, "/"+handoff.MemoryDir+"/handoffs/"); ok {
		return store(root)
	}
	if checkout, ok := git.Locate(filepath.Dir(path)); ok {
		return store(checkout.Main())
	}
	return store(filepath.Dir(path))
}
