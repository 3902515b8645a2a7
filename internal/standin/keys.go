package standin

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

const (
	keyEnter     = "\r"
	keyEsc       = "\x1b"
	keyUp        = "\x1b[A"
	keyDown      = "\x1b[B"
	keyRight     = "\x1b[C"
	keyTab       = "\t"
	keyLeft      = "\x1b[D"
	keyBackspace = "\x7f"
	keyCtrlC     = "\x03"
	keyCtrlD     = "\x04"
	keyCtrlU     = "\x15"
	keyCtrlZ     = "\x1a"
)

// key is a control sequence, which has a name, or text.
type key struct {
	name, text string
	pasted     bool
}

// digit is the number on a key that was typed, or 0.
func (k key) digit() int {
	if k.pasted {
		return 0
	}
	n, _ := strconv.Atoi(k.text)
	return n
}

// edit applies the key to a line being typed.
func (k key) edit(line string) string {
	switch k.name {
	case keyBackspace:
		_, size := utf8.DecodeLastRuneInString(line)
		return line[:len(line)-size]
	case keyCtrlU:
		return ""
	}
	return line + k.text
}

// keyboard cuts a terminal's input into keys. A paste, a sequence or a character may be split between reads.
type keyboard struct{ pending string }

func (b *keyboard) feed(data []byte) []key {
	var keys []key
	for b.pending += string(data); b.pending != ""; {
		if rest, ok := strings.CutPrefix(b.pending, ansi.BracketedPasteStart); ok {
			text, rest, closed := strings.Cut(rest, ansi.BracketedPasteEnd)
			if !closed {
				break
			}
			keys = append(keys, key{text: strings.ReplaceAll(text, "\r", "\n"), pasted: true})
			b.pending = rest
			continue
		}
		r, size := utf8.DecodeRuneInString(b.pending)
		k := key{name: b.pending[:size]}
		switch {
		case !utf8.FullRuneInString(b.pending):
			return keys
		case r == ansi.ESC && len(b.pending) > 1 && strings.ContainsRune("[]P_", rune(b.pending[1])):
			var state byte
			k.name, _, size, state = ansi.DecodeSequence(b.pending, ansi.NormalState, nil)
			if state != ansi.NormalState {
				return keys
			}
		case r >= ' ' && r != ansi.DEL, r == '\n':
			k = key{text: k.name}
		}
		keys = append(keys, k)
		b.pending = b.pending[size:]
	}
	return keys
}
