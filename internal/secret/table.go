package secret

import (
	"slices"
	"strings"
)

// longestTable bounds how far above a cell its column's heading is looked for.
const longestTable = 8 << 10

// cellPadding surrounds the text of a cell in a Markdown table.
const cellPadding = " \t`*\"'"

// opensCell reports whether a word comes first after a bar.
func opensCell(text string, word span) bool {
	at := word.start
	for at > 0 && isSeparator(text[at-1]) {
		at--
	}
	return at > 0 && text[at-1] == '|'
}

// tableCell finds a value that fills a cell, where the cell before it or the column's heading names a credential.
func tableCell(text string, word span) (span, bool) {
	if !opensCell(text, word) {
		return span{}, false
	}
	end := skip(text[:min(len(text), word.start+longestValue)], word.start, func(b byte) bool {
		return isVisible(b) && b != '|' && strings.IndexByte(cellPadding, b) < 0
	})
	after := strings.TrimLeft(text[end:], cellPadding)
	fillsCell := after == "" || after[0] == '|' || after[0] == '\n' || after[0] == '\r'
	value := text[word.start:end]
	if !fillsCell || !isRandom(value) || isPath(value) {
		return span{}, false
	}
	rows := strings.Split(text[max(word.start-longestTable, 0):word.start], "\n")
	cells := strings.Split(rows[len(rows)-1], "|")
	column := len(cells) - 1
	named := column > 0 && labelsSecret(cells[column-1])
	return span{word.start, end}, named || labelsSecret(heading(rows, column))
}

// heading is the first cell in a column of the table that the rows end in.
func heading(rows []string, column int) string {
	first := len(rows) - 1
	for first > 0 && strings.Contains(rows[first-1], "|") {
		first--
	}
	if cells := strings.Split(rows[first], "|"); column < len(cells) {
		return cells[column]
	}
	return ""
}

// labelsSecret reports whether a cell is the name of a credential, and not a sentence that ends in one.
func labelsSecret(cell string) bool {
	const mostWords = 3
	label := strings.Trim(cell, cellPadding+":")
	endsIn := func(suffix string) bool { return hasSuffixFold(label, suffix) }
	return len(strings.Fields(label)) <= mostWords && (slices.ContainsFunc(secretNames, endsIn) || endsIn(" key"))
}
