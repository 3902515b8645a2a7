// Package handoff finds and reads handoff files of every format.
//
// Reading never fails, blocks or changes anything: what is wrong with a file comes back as a Problem with its repair.
// Line endings, a byte order mark and the letter case of keys and headings make no difference. Titles, next actions
// and problems are safe to show; Text and Sections are the author's own and are not.
package handoff

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"handoff-tui/ansi"
)

// Format names a kind of handoff.
type Format string

// The formats. Notes is whatever fits no other.
const (
	Relay      Format = "relay"
	Memory     Format = "memory"
	Payload    Format = "payload"
	Task       Format = "task"
	Notes      Format = "notes"
	PlanFormat Format = "plan"
)

// MaxSize is the size in bytes of the largest file that is read.
const MaxSize = 1 << 20

// Handoff is one document, whatever its format.
type Handoff struct {
	Path       string
	Format     Format
	Title      string // one plain line
	NextAction string // one plain line, or "" when the document names none
	Guessed    bool   // NextAction was not declared but guessed from free-form notes: show it, and put it in no prompt
	Branch     string // in notes, often just where the writer stood
	Worktree   string // absolute
	Model      string

	Agent    string // of a memory record
	Sequence int    // of a memory record

	Hop          int
	HopLine      int // 0 when no hop is declared
	WorktreeLine int
	Scope        Scope

	Digest   string    // hex SHA-256 of Text without its blank lines and trailing spaces; "" when the file could not be read
	Problems []Problem // every refusal and warning that the document alone decides
	Text     string    // UTF-8 with LF line ends and no byte order mark
	Sections []Section

	planFile field
}

// Section is a heading with all that lies under it, subsections included.
type Section struct {
	Title string
	Level int
	Line  int
	Body  string
}

// Problem is a reason to refuse a launch, or a warning about one.
type Problem struct {
	Line    int    `json:"line,omitempty"`
	Cause   string `json:"cause"`
	Repair  string `json:"repair"`
	Warning bool   `json:"-"`
}

// String gives the line, cause and repair as one line.
func (p Problem) String() string {
	if p.Line > 0 {
		return fmt.Sprintf("line %d: %s: %s", p.Line, p.Cause, p.Repair)
	}
	return p.Cause + ": " + p.Repair
}

// Refusals are the problems that stop a launch.
func (h Handoff) Refusals() []Problem {
	return slices.DeleteFunc(slices.Clone(h.Problems), func(p Problem) bool { return p.Warning })
}

// Warnings are the problems that do not stop a launch.
func (h Handoff) Warnings() []Problem {
	return slices.DeleteFunc(slices.Clone(h.Problems), func(p Problem) bool { return !p.Warning })
}

// Field is the value of a front matter key, or "".
func (h Handoff) Field(key string) string {
	front, _, _ := splitFront(h.Text)
	return front.get(key).value()
}

// Items lists the entries under a heading as they were written, one line each. "None" is no entry.
func (h Handoff) Items(heading string) []string {
	blocks, _ := parseDocument(h.Text).section(words(heading))
	var items []string
	for _, b := range blocks {
		if b.kind != code && !isBlank(b.text) {
			items = append(items, ansi.Line(b.text))
		}
	}
	return items
}

// Decode turns the bytes of a file into UTF-8 with LF line ends and no byte order mark.
func Decode(data []byte) string {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return strings.ToValidUTF8(strings.ReplaceAll(strings.ReplaceAll(string(decoded), "\r\n", "\n"), "\r", "\n"), "\uFFFD")
}

// wording is a text without what an editor changes unasked. The ledger holds digests of it, so it must stay as it is.
func wording(text string) []byte {
	kept := make([]byte, 0, len(text)+1)
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, " \t\n"); line != "" {
			kept = append(append(kept, line...), '\n')
		}
	}
	return kept
}

// Parse reads a document. The path only hints at its format and title.
func Parse(path string, data []byte) Handoff {
	if len(data) > MaxSize {
		return tooLarge(path)
	}
	text := Decode(data)
	if strings.IndexByte(text, 0) >= 0 {
		return unreadable(path, "the file is binary, not text", "save the handoff as UTF-8 text")
	}
	sum := sha256.Sum256(wording(text))
	d := parseDocument(text)
	h := Handoff{Path: path, Format: d.format(path), Text: text, Digest: hex.EncodeToString(sum[:]), Sections: d.sections()}
	h.readDeclarations(d)
	h.NextAction = d.nextAction(h.Format)
	h.Guessed = h.Format == Notes && h.NextAction != ""
	h.Title = d.title(h)
	h.check(d)
	return h
}

func tooLarge(path string) Handoff {
	return unreadable(path, "the file is larger than 1 MiB", "shorten it, and point to long logs by their path")
}

func unreadable(path, cause, repair string) Handoff {
	return Handoff{Path: path, Format: Notes, Title: ansi.Line(filepath.Base(path)), Problems: []Problem{{Cause: cause, Repair: repair}}}
}

func (h *Handoff) refuse(line int, cause, repair string) {
	h.Problems = append(h.Problems, Problem{Line: line, Cause: cause, Repair: repair})
}

func (h *Handoff) warn(line int, cause, repair string) {
	h.Problems = append(h.Problems, Problem{Line: line, Cause: cause, Repair: repair, Warning: true})
}
