package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
)

// picker offers a list. What is typed narrows it, and can itself be picked.
type picker struct {
	title   string
	options []pickerOption
	typed   *input
	cursor  int
	picked  func(value string)
}

type pickerOption struct{ value, label, detail string }

// pick opens a picker with its cursor on the current value, which it adds if the list lacks it.
func (m *model) pick(title string, options []pickerOption, current string, picked func(string)) {
	cursor := slices.IndexFunc(options, func(o pickerOption) bool { return o.value == current })
	if cursor < 0 {
		cursor = len(options)
		options = append(options, pickerOption{value: current, label: current})
	}
	m.open(&picker{title: title, options: options, typed: newInput(""), cursor: cursor, picked: picked})
}

// shown puts an option that is exactly what was typed first.
func (d *picker) shown() []pickerOption {
	typed := strings.TrimSpace(d.typed.value())
	if typed == "" {
		return d.options
	}
	var exact, partial []pickerOption
	for _, o := range d.options {
		if strings.EqualFold(o.label, typed) || o.value == typed {
			exact = append(exact, o)
		} else if strings.Contains(strings.ToLower(o.label), strings.ToLower(typed)) {
			partial = append(partial, o)
		}
	}
	if len(exact) == 0 {
		return append(partial, pickerOption{value: typed, label: typed, detail: "as typed"})
	}
	return append(exact, partial...)
}

func (d *picker) box(_ *model, width int) box {
	b := box{title: d.title, hints: []hint{{"↑↓", "choose"}, {"enter", "keep"}, {"esc", "undo"}}}
	shown, widest := d.shown(), 0
	for _, o := range shown {
		widest = min(max(widest, cells(o.label)), width/2)
	}
	for i, o := range shown {
		b.add(choice(i == d.cursor, "", padded(o.label, widest), o.detail).wrap(width, len("   "))...)
		if i == d.cursor {
			b.focusLast()
		}
	}
	b.foot = inputFoot("or type: ", d.typed, width)
	return b
}

func (d *picker) paste(msg tea.PasteMsg) { d.edit(msg) }

func (d *picker) edit(msg tea.Msg) {
	before := d.typed.value()
	d.typed.update(msg)
	if d.typed.value() != before {
		d.cursor = 0
	}
}

func (d *picker) key(m *model, key tea.KeyPressMsg) bool {
	switch k := key.String(); k {
	case "esc":
		return false
	case "enter":
		m.close(d)
		d.picked(d.shown()[d.cursor].value)
	case "up", "down":
		moveCursor(&d.cursor, k, len(d.shown()))
	case "tab":
		d.cursor = (d.cursor + 1) % len(d.shown())
	default:
		d.edit(key)
	}
	return true
}
