package git

import (
	"slices"
	"strings"
	"unicode"
)

// line is one line of a file. Two lines with one key differ only in what a formatter changes.
type line struct {
	text string // with its line ending
	key  string
}

// splitLines gives no lines for a binary file.
func splitLines(content string) []line {
	if strings.ContainsRune(content, 0) {
		return nil
	}
	var lines []line
	for text := range strings.Lines(content) {
		lines = append(lines, line{text: text, key: strings.Map(unformatted, text)})
	}
	return lines
}

func unformatted(r rune) rune {
	switch {
	case unicode.IsSpace(r), r == ',', r == ';':
		return -1
	case r == '\'':
		return '"'
	}
	return r
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }

// hasWords tells a line that says something from a blank one or a lone bracket, which could belong anywhere.
func (l line) hasWords() bool { return strings.ContainsFunc(l.key, inWord) }

func (l line) words() []string {
	return strings.FieldsFunc(l.text, func(r rune) bool { return !inWord(r) })
}

func (l line) indent() string {
	return l.text[:len(l.text)-len(strings.TrimLeft(l.text, " \t"))]
}

// without takes one word out of a list for each of the others.
func without(words, others []string) []string {
	count := map[string]int{}
	for _, word := range others {
		count[word]++
	}
	return slices.DeleteFunc(slices.Clone(words), func(word string) bool {
		count[word]--
		return count[word] >= 0
	})
}

func countKeys(lines []line) map[string]int {
	count := map[string]int{}
	for _, l := range lines {
		count[l.key]++
	}
	return count
}

func joinKeys(lines []line) string {
	var joined strings.Builder
	for _, l := range lines {
		joined.WriteString(l.key)
	}
	return joined.String()
}

// bigrams are the pairs of neighbouring bytes in a line, its start and end included, sorted.
type bigrams []uint16

func (l line) bigrams() bigrams {
	padded := "\n" + l.key + "\n"
	pairs := make(bigrams, len(padded)-1)
	for i := range pairs {
		pairs[i] = uint16(padded[i])<<8 | uint16(padded[i+1])
	}
	slices.Sort(pairs)
	return pairs
}

// alike is the likeness from which one line passes for an edit of another.
const alike = 0.5

func (l line) resembles(other line) bool { return l.bigrams().likeness(other.bigrams()) >= alike }

// likeness is the Dice coefficient: 0 for lines with nothing in common, 1 for equal ones.
func (b bigrams) likeness(other bigrams) float64 {
	shared := 0
	for i, j := 0, 0; i < len(b) && j < len(other); {
		switch {
		case b[i] < other[j]:
			i++
		case b[i] > other[j]:
			j++
		default:
			shared++
			i++
			j++
		}
	}
	return 2 * float64(shared) / float64(len(b)+len(other))
}
