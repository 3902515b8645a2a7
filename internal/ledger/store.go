package ledger

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"handoff-tui/internal/files"
)

// versioned is a kind of stored file that names its format and its key.
type versioned interface {
	header() (version int, key string)
}

// load reads a file of a format up to the newest. Invalid ends the error for a damaged one: its kind, and the repair.
func load[T versioned](path, key string, newest int, invalid string) (T, error) {
	var value, zero T
	data, err := files.Read(path)
	if err != nil {
		return zero, err
	}
	err = json.Unmarshal(data, &value)
	version, storedKey := value.header()
	if version > newest {
		return zero, tooNew(path)
	}
	if err != nil || version < 1 || storedKey != key {
		return zero, fmt.Errorf("%s is not a valid %s", path, invalid)
	}
	return value, nil
}

// store writes a value as JSON, and keeps those fields of the file that its type does not know.
func store[T versioned](l Ledger, path string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	var old T
	if stored, err := os.ReadFile(path); err == nil && json.Unmarshal(stored, &old) == nil {
		known, err := json.Marshal(old)
		if err != nil {
			return err
		}
		data = keepUnknown(stored, known, data)
	}
	var indented bytes.Buffer
	if err := json.Indent(&indented, data, "", "  "); err != nil {
		return err
	}
	return l.write(path, append(indented.Bytes(), '\n'))
}

// keepUnknown adds to the updated value whatever the stored one has beyond known, which is the stored one as this
// release reads it. So a field that is in known and not in updated has been cleared, and stays out. If there is nothing
// to add, updated is returned as it is, with its fields in their declared order.
func keepUnknown(stored, known, updated json.RawMessage) json.RawMessage {
	switch {
	case bytes.HasPrefix(updated, []byte("{")):
		return keepInObject(stored, known, updated)
	case bytes.HasPrefix(updated, []byte("[")):
		return keepInList(stored, known, updated)
	}
	return updated
}

func keepInObject(stored, known, updated json.RawMessage) json.RawMessage {
	knownFields, fields := fieldsOf(known), fieldsOf(updated)
	changed := false
	for name, value := range fieldsOf(stored) {
		if fields[name] != nil {
			value = keepUnknown(value, knownFields[name], fields[name])
		} else if knownFields[name] != nil {
			continue
		}
		changed = changed || !bytes.Equal(value, fields[name])
		fields[name] = value
	}
	if !changed {
		return updated
	}
	merged, _ := json.Marshal(fields) // every part is valid JSON
	return merged
}

// keepInList recognises an entry by its known fields, since its position may have changed.
func keepInList(stored, known, updated json.RawMessage) json.RawMessage {
	storedEntries, knownEntries := entriesOf(stored), entriesOf(known)
	entries := entriesOf(updated)
	for i, entry := range entries {
		if !bytes.HasPrefix(entry, []byte("{")) {
			return updated
		}
		at := slices.IndexFunc(knownEntries, func(other json.RawMessage) bool { return bytes.Equal(other, entry) })
		if at >= 0 && at < len(storedEntries) {
			entries[i] = keepUnknown(storedEntries[at], entry, entry)
		}
	}
	merged, _ := json.Marshal(entries) // every part is valid JSON
	return merged
}

// fieldsOf gives nothing for a value that is not an object.
func fieldsOf(value json.RawMessage) (fields map[string]json.RawMessage) {
	_ = json.Unmarshal(value, &fields)
	return fields
}

// entriesOf gives nothing for a value that is not a list.
func entriesOf(value json.RawMessage) (entries []json.RawMessage) {
	_ = json.Unmarshal(value, &entries)
	return entries
}
