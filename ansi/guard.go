package ansi

import (
	"bytes"
	"strconv"
	"strings"
)

const esc = 0x1b

// guarded is a recording reduced to what draws text. The emulator panics on an oversized scroll region, spins on huge
// counts and leaks titles as text, so it gets only the sequences listed here, with their numbers in range.
type guarded struct {
	out                 []byte
	columns, rows       int // that it takes to draw
	mostRows            int
	positioned, cleared bool
}

func guard(recording []byte, columns, rows, mostRows int) guarded {
	g := guarded{out: make([]byte, 0, len(recording)), columns: columns, rows: rows, mostRows: mostRows}
	for rest := recording; len(rest) > 0; {
		text, after, found := bytes.Cut(rest, []byte{esc})
		g.text(text)
		if !found || len(after) == 0 {
			break
		}
		rest = g.sequence(after)
	}
	return g
}

func (g *guarded) text(text []byte) {
	for _, r := range string(text) {
		switch {
		case r == '\n' && !g.positioned: // a pipe, unlike a terminal, adds no carriage return
			g.out = append(g.out, "\r\n"...)
		case r == '\n' || r == '\r' || r == '\t' || r == '\b' || (r >= ' ' && r < 0x7f) || r >= 0xa0:
			g.out = append(g.out, string(r)...)
		}
	}
}

// sequence takes the bytes after an escape and returns those after its sequence.
func (g *guarded) sequence(b []byte) []byte {
	until := func(from int, inside func(byte) bool) int {
		for from < len(b) && inside(b[from]) {
			from++
		}
		return from
	}
	switch b[0] {
	case '[':
		end := until(1, func(c byte) bool { return c >= ' ' && c <= '?' })
		if end == len(b) || b[end] < '@' || b[end] > '~' {
			return b[end:]
		}
		g.control(string(b[1:end]), b[end])
		return b[end+1:]
	case ']', 'P', 'X', '^', '_':
		return b[until(1, func(c byte) bool { return c != '\a' && c != esc && c != '\n' }):]
	case '7', '8', 'D', 'E', 'M':
		g.out = append(g.out, esc, b[0])
		return b[1:]
	}
	end := until(0, func(c byte) bool { return c >= ' ' && c <= '/' })
	if end < len(b) && b[end] >= '0' && b[end] <= '~' {
		end++
	}
	return b[end:]
}

func (g *guarded) control(parameters string, final byte) {
	if !strings.ContainsRune("ABCDEFGHJKLMPSTXZ@`abdefr", rune(final)) || strings.Trim(parameters, "0123456789;") != "" {
		return
	}
	first, second, _ := strings.Cut(parameters, ";")
	a, _ := strconv.Atoi(first)
	b, _ := strconv.Atoi(second)
	a, b = min(max(a, 0), maxColumns), min(max(b, 0), maxColumns)
	switch final {
	case 'H', 'f':
		g.positioned = true
		g.rows = max(g.rows, min(a, g.mostRows))
		g.columns = max(g.columns, b+overrun)
	case 'G':
		g.columns = max(g.columns, a+overrun)
	case 'J':
		g.cleared = g.cleared || a == 2
	case 'r':
		a, b = min(a, g.rows), min(b, g.rows)
	case 'L', 'M', 'S', 'T':
		a = min(a, g.rows)
	}
	g.out = append(g.out, esc, '[')
	if a > 0 {
		g.out = strconv.AppendInt(g.out, int64(a), 10)
	}
	if b > 0 {
		g.out = strconv.AppendInt(append(g.out, ';'), int64(b), 10)
	}
	g.out = append(g.out, final)
}
