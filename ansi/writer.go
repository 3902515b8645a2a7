package ansi

import (
	"bytes"
	"io"
)

// maxLine is how much of a line a Writer holds back.
const maxLine = 64 << 10

// Writer sanitises a stream line by line, so that no sequence is split between two writes.
type Writer struct {
	to   io.Writer
	rest []byte
}

// NewWriter wraps a writer.
func NewWriter(to io.Writer) *Writer { return &Writer{to: to} }

func (w *Writer) Write(p []byte) (int, error) {
	w.rest = append(w.rest, p...)
	// A carriage return ends a line too, as in a progress bar, once it is known that no newline follows it.
	end := bytes.LastIndexAny(bytes.TrimRight(w.rest, "\r"), "\r\n") + 1
	if end == 0 {
		if len(w.rest) <= maxLine {
			return len(p), nil
		}
		end = len(w.rest)
	}
	_, err := io.WriteString(w.to, Sanitize(string(w.rest[:end])))
	w.rest = append(w.rest[:0], w.rest[end:]...)
	return len(p), err
}

// Flush ends a line that has no newline.
func (w *Writer) Flush() {
	if len(w.rest) > 0 {
		_, _ = w.Write([]byte("\n"))
	}
}
