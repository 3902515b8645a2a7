package agent

import (
	"bytes"
	"slices"
	"strings"
)

// A transcript keeps the places of its records and not their text. What is wanted later is read again from the file.

// extent is where a record lies in its file.
type extent struct {
	offset int64
	size   int
}

// earlyResult is a result that stands in the file before its call.
type earlyResult struct {
	call   string
	record extent
}

// HoldResult notes that the record being decoded has the result of a call that has not been seen.
func (t *Transcript) HoldResult(call string) {
	t.early = append(t.early[max(len(t.early)-openWindow, 0):], earlyResult{strings.Clone(call), t.record})
}

// ReplayResult decodes again the record that HoldResult noted for a call, if there is one.
func (t *Transcript) ReplayResult(call string) {
	i := slices.IndexFunc(t.early, func(r earlyResult) bool { return r.call == call })
	if i < 0 {
		return
	}
	current, held := t.record, t.early[i].record
	t.early = slices.Delete(t.early, i, i+1)
	_ = t.decodeAt(held) // if the file has gone, the call stays without a result
	t.record = current
}

// decodeAt decodes some records.
func (t *Transcript) decodeAt(records ...extent) error {
	file, err := t.open()
	if err != nil {
		return err
	}
	defer file.Close()
	for _, t.record = range records {
		line := make([]byte, t.record.size)
		if _, err := file.ReadAt(line, t.record.offset); err != nil {
			return err
		}
		t.Decode(t, line)
	}
	return nil
}

// Earlier decodes the records that lie within reach before the part that has been read, and have one of some words.
func (t *Transcript) Earlier(reach int64, words ...string) *Transcript {
	earlier := t.from(t.start - reach)
	earlier.start, earlier.Depth = 0, Short // it looks no further back itself
	earlier.Decode = func(earlier *Transcript, line []byte) {
		if slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(line, []byte(word)) }) {
			t.Decode(earlier, line)
		}
	}
	if t.start > 0 {
		_, _ = earlier.Advance(t.start - earlier.offset) // whatever could be read is of use
	}
	return earlier
}

// Expand reads an entry of a transcript again, at the depth Full.
func Expand(path string, decode Decoder, e Entry) (Entry, error) {
	t := &Transcript{Path: path, Decode: decode, Depth: Full}
	err := t.decodeAt(e.Detail.record, e.Detail.result)
	if i := e.Detail.index; i < len(t.Entries) {
		detail := *e.Detail
		detail.Parts, detail.Subagent = t.Entries[i].Detail.Parts, t.Entries[i].Detail.Subagent
		e.Detail = &detail
	}
	return e, err
}
