package data

import (
	"path"
	"strings"
	"unicode"
)

// Language is what a text is written in.
type Language string

// The languages.
const (
	Markdown Language = ""
	JSON     Language = "JSON"
	YAML     Language = "YAML"
	// MaybeYAML is a Markdown file that looks like YAML, and may only be notes with many labels.
	MaybeYAML Language = "YAML or Markdown"
)

func languageNamed(name string) Language {
	switch strings.ToLower(strings.Trim(name, ".`~ \t\n")) {
	case "json", "jsonc":
		return JSON
	case "yaml", "yml":
		return YAML
	}
	return Markdown
}

// Detect tells the language of a file by its name and text, and gives the part of the text that is in that language.
// Every line of that part keeps its number.
func Detect(file, text string) (Language, string) {
	language := languageNamed(path.Ext(file))
	if opening, inner, ok := fenced(text, language != Markdown); ok {
		text = inner
		if named := languageNamed(opening); named != Markdown {
			language = named
		}
	}
	members, braced := strings.CutPrefix(strings.TrimSpace(text), "{")
	switch {
	case braced && language != YAML && strings.HasPrefix(strings.TrimSpace(members), `"`):
		return JSON, text
	case language == Markdown && looksLikeYAML(text):
		return MaybeYAML, text
	}
	return language, text
}

// fenced finds the only code fence of a text. Headings may stand outside it, and other lines only if chatter is true.
func fenced(text string, chatter bool) (opening, inner string, ok bool) {
	var kept strings.Builder
	fences := 0
	for line := range strings.Lines(text) {
		switch {
		case strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~"):
			fences++
			if fences == 1 {
				opening = line
			}
		case fences == 1:
			kept.WriteString(line)
			continue
		case !chatter && strings.TrimSpace(line) != "" && line[0] != '#':
			return "", "", false
		}
		kept.WriteByte('\n')
	}
	return opening, kept.String(), fences == 1 || fences == 2
}

// looksLikeYAML counts the keys at the margin. A capitalised word before a colon is a label of prose, not a key.
func looksLikeYAML(text string) bool {
	keys := 0
	for line := range strings.Lines(text) {
		key, _, isKey := CutKey(line)
		capitalised := unicode.IsUpper(rune(line[0])) && strings.ContainsFunc(key, unicode.IsLower)
		isLabel := capitalised && !strings.ContainsAny(key, "_-")
		switch {
		case isKey && !isLabel:
			keys++
		case !strings.ContainsRune(" \t\n#-", rune(line[0])):
			return keys > 3
		}
	}
	return keys > 1
}

// CutKey splits a line of the form "key: value", whose key is one word of ASCII letters, digits, dashes or underscores.
func CutKey(line string) (key, value string, ok bool) {
	key, value, ok = strings.Cut(line, ":")
	key = strings.TrimRight(key, " \t")
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	if !ok || key == "" || key[0] == '-' || strings.HasPrefix(value, "//") || strings.Trim(key, allowed) != "" {
		return "", "", false
	}
	return key, strings.TrimSpace(value), true
}
