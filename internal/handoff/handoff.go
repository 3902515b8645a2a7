package handoff

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"handoff-tui/ansi"
	"handoff-tui/internal/handoff/markdown"
	"handoff-tui/internal/refusal"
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

	Digest   string // hex SHA-256 of Text without blank lines and trailing spaces; "" for an unreadable file
	Text     string // UTF-8 with LF line ends and no byte order mark
	Sections []Section

	refusal.Findings // every refusal and warning that the document alone decides

	planFile field
}

// Section is a heading with all that lies under it, subsections included.
type Section struct {
	Title string
	Level int
	Line  int
	Body  string
}

// Field is the value of a front matter key, or "".
func (h Handoff) Field(key string) string {
	front, _, _ := splitFront(h.Text)
	return front.get(key).value()
}

// Has reports whether a heading starts with these words.
func (h Handoff) Has(heading string) bool { return parseDocument(h.Text).has(markdown.Words(heading)) }

// Items lists the entries under a heading as they were written, one line each. "None" is no entry.
func (h Handoff) Items(heading string) []string {
	blocks, _ := parseDocument(h.Text).section(markdown.Words(heading))
	var items []string
	for _, b := range blocks {
		if b.Kind != markdown.Code && !markdown.IsBlank(b.Text) {
			items = append(items, ansi.Line(b.Text))
		}
	}
	return items
}

// Decode turns the bytes of a file into UTF-8 with LF line ends and no byte order mark.
func Decode(data []byte) string {
	if !utf8.Valid(data) || bytes.HasPrefix(data, []byte("\uFEFF")) {
		data, _, _ = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
		data = bytes.ToValidUTF8(data, []byte("\uFFFD"))
	}
	text := strings.ReplaceAll(string(data), "\r\n", "\n")
	return strings.ReplaceAll(text, "\r", "\n")
}

// digest identifies a text without its blank lines and trailing spaces. The ledger holds such digests, so the way in
// which they are made must not change.
func digest(text string) string {
	kept := make([]byte, 0, len(text)+1)
	for line := range strings.Lines(text) {
		if line = strings.TrimRight(line, " \t\n"); line != "" {
			kept = append(append(kept, line...), '\n')
		}
	}
	sum := sha256.Sum256(kept)
	return hex.EncodeToString(sum[:])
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
	d := parseDocument(text)
	h := Handoff{Path: path, Text: text, Digest: digest(text), Sections: d.sections()}
	h.Format = d.format(path)
	for i := range d.front {
		d.front[i].yaml = h.Format != Relay
	}
	if h.Format == Notes {
		d.readData(path)
	}
	notes := d.notes(h.Format)
	h.readDeclarations(d)
	h.readNextAction(d, notes)
	h.check(d, notes)
	h.readTitle(d, notes)
	return h
}

func tooLarge(path string) Handoff {
	return unreadable(path, "the file is larger than 1 MiB", "shorten it, and point to long logs by their path")
}

func unreadable(path, cause, repair string) Handoff {
	h := Handoff{Path: path, Format: Notes, Title: ansi.Line(filepath.Base(path))}
	h.Refuse(0, cause, repair)
	return h
}
