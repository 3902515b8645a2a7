package tui

import (
	tea "charm.land/bubbletea/v2"
)

// launchField is an option that the user can type.
type launchField struct {
	label     string
	value     *string
	otherwise string // what holds while the value is empty
	advice    string
}

func (d *launchDialog) fields() []launchField {
	r, o := d.dryRun.Record, &d.options
	return []launchField{
		{"name", &o.Name, r.Name, "It also names a new worktree"},
		{"starts in", &o.Cwd, r.Dir, "A folder that exists, where it then works in place"},
	}
}

func (d *launchDialog) fieldKey(m *model, key tea.KeyPressMsg) {
	switch key.String() {
	case "tab":
		d.keepField(m)
		d.editField(d.field + 1)
	case "enter":
		d.keepField(m)
		d.field = none
	case "esc":
		d.field = none
	default:
		d.input.update(key)
	}
}

// editField starts editing a field. Past the last one it stops editing.
func (d *launchDialog) editField(i int) {
	d.field = none
	if fields := d.fields(); i < len(fields) {
		d.field = i
		d.input = newInput(*fields[i].value)
	}
}

func (d *launchDialog) keepField(m *model) {
	if value := d.fields()[d.field].value; *value != d.input.value() {
		*value = d.input.value()
		d.prepare(m)
	}
}
