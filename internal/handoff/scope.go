package handoff

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"handoff-tui/internal/handoff/markdown"
)

const scopeLabel = "edit only"

// Scope is what a successor may edit: paths, folders and globs from the root of its worktree.
type Scope struct {
	Declared bool     `json:"declared,omitempty"`
	Paths    []string `json:"paths,omitempty"`
}

// Checked reports whether edits can be held against the scope. One that is absent or all prose is unchecked.
func (s Scope) Checked() bool { return len(s.Paths) > 0 }

// Contains reports whether the scope covers a file. An unchecked scope covers none, so ask Checked first.
func (s Scope) Contains(file string) bool {
	file = path.Clean(file)
	return slices.ContainsFunc(s.Paths, func(entry string) bool { return covers(entry, file) })
}

// Lone is the scope of a successor that works alone, which may also keep the project's running records.
func (s Scope) Lone() Scope {
	if s.Checked() {
		s.Paths = slices.Clone(s.Paths)
		for _, record := range []string{"CHANGELOG.md", "MISTAKES.md", "FORKS.md"} {
			if !slices.Contains(s.Paths, record) {
				s.Paths = append(s.Paths, record)
			}
		}
	}
	return s
}

func covers(entry, file string) bool {
	entry = path.Clean(entry)
	// The literal reading comes first, since brackets are common in the names of routes.
	if entry == "." || entry == file || strings.HasPrefix(file, entry+"/") {
		return true
	}
	if !strings.Contains(entry, "/") && strings.HasPrefix(entry, "*") {
		entry = "**/" + entry
	}
	matched, _ := doublestar.Match(entry+"/**", file)
	exact, _ := doublestar.Match(entry, file)
	return matched || exact
}

// overlap gives an entry of s that shares a file with the other scope, or "".
func (s Scope) overlap(other Scope) string {
	for _, a := range s.Paths {
		for _, b := range other.Paths {
			if meets(a, b) || meets(b, a) {
				return a
			}
		}
	}
	return ""
}

// meets tries a on a file that b surely covers: b with its wildcards filled in, by a's own file name where that fits.
func meets(a, b string) bool {
	fill := func(glob string) string { return strings.ReplaceAll(strings.ReplaceAll(glob, "**/", ""), "*", "x") }
	if covers(a, path.Clean(fill(b))) {
		return true
	}
	for _, name := range []string{path.Base(a), strings.Replace(path.Base(b), "*", path.Base(a), 1)} {
		if sample := path.Join(path.Dir(fill(b)), fill(name)); covers(a, sample) && covers(b, sample) {
			return true
		}
	}
	return false
}

// scopeLine is the line that declares the scope, or 0.
func (d *document) scopeLine() int {
	if _, i := markdown.Labelled(d.blocks, scopeLabel); i >= 0 {
		return d.blocks[i].Line
	}
	return 0
}

func (d *document) scope() Scope {
	if keyed := d.data.Get(scopeLabel); keyed.Text != "" && keyed.Items == nil {
		return Scope{Declared: true, Paths: scopePaths(keyed.Text)}
	}
	value, i := markdown.Labelled(d.blocks, scopeLabel)
	if i < 0 {
		return Scope{}
	}
	s := Scope{Declared: true, Paths: scopePaths(value)}
	if s.Checked() && !strings.HasSuffix(value, ",") {
		return s
	}
	for _, b := range d.blocks[i+1:] {
		nested := b.Kind == markdown.Item && b.Depth > d.blocks[i].Depth
		if !nested && (value != "" || s.Checked() || b.Kind == markdown.Heading || b.Kind == markdown.Item) {
			break
		}
		if b.Kind == markdown.Code {
			b.Text = strings.ReplaceAll(b.Text, "\n", ",")
		}
		s.Paths = append(s.Paths, scopePaths(b.Text)...)
	}
	return s
}

// scopePaths takes the paths that open a text. It stops at prose, because a sentence that follows them often names
// what must not be touched.
func scopePaths(text string) []string {
	var paths []string
	for _, piece := range scopePieces(text) {
		if len(piece) > 1 && (piece[0] == "and" || piece[0] == "plus") {
			piece = piece[1:]
		}
		onlyNames := slices.ContainsFunc(piece, looksLikePath) && !slices.ContainsFunc(piece, isProse)
		for i, token := range piece {
			// A bare word such as docs is a path when it stands alone, or among paths that are not in backticks.
			amongPaths := onlyNames && piece[0][0] != '`' && !opensSentence(token)
			bareName := !isProse(token) && (len(piece) == 1 || amongPaths)
			switch {
			case token == "and" || token == "&" || token == "+":
			case looksLikePath(token) || bareName:
				entry := strings.TrimPrefix(strings.Trim(token, "`"), "./")
				if entry != "" && (!markdown.IsPlaceholder(entry) || entry[0] == '*') {
					paths = append(paths, entry)
				}
			case i == 0 || opensSentence(token) || slices.ContainsFunc(piece[i:], isNegation):
				return paths
			}
		}
	}
	return paths
}

// scopePieces splits the first sentence of a text at commas, and each piece into words. Asides in brackets are dropped.
func scopePieces(text string) [][]string {
	var pieces [][]string
	var piece []string
	for text != "" {
		var token string
		token, text = nextToken(text)
		switch token {
		case "":
		case ",", ";", "·":
			pieces, piece = append(pieces, piece), nil
		case ".", "—", "–", "-", "--":
			text = ""
		default:
			if bare := strings.TrimSuffix(token, "."); bare != token && !strings.HasSuffix(bare, ".") {
				token, text = bare, ""
			}
			if token = strings.TrimSuffix(strings.TrimSuffix(token, "..."), ":"); token != "" {
				piece = append(piece, token)
			}
		}
	}
	return slices.DeleteFunc(append(pieces, piece), func(p []string) bool { return len(p) == 0 })
}

func nextToken(text string) (token, rest string) {
	text = strings.TrimLeftFunc(text, unicode.IsSpace)
	if span, ok := strings.CutPrefix(strings.TrimPrefix(text, "**"), "`"); ok {
		span, rest, _ = strings.Cut(span, "`")
		if strings.Contains(span, ", ") {
			return "", span + " " + rest
		}
		return "`" + span + "`", strings.TrimPrefix(rest, "**")
	}
	if aside, after, _ := strings.Cut(text, ")"); strings.HasPrefix(aside, "(") && !strings.HasPrefix(after, "/") {
		return "", after
	}
	braces := 0
	for i, r := range text {
		switch {
		case r == '{':
			braces++
		case r == '}':
			braces--
		case unicode.IsSpace(r), braces <= 0 && strings.ContainsRune(",;·", r):
			if i == 0 {
				i = len(string(r))
			}
			return text[:i], text[i:]
		}
	}
	return text, ""
}

func looksLikePath(token string) bool {
	if slices.Contains([]string{"and/or", "e.g", "i.e", "n/a", "`none`", "`n/a`"}, strings.ToLower(token)) {
		return false
	}
	punctuated := strings.ContainsAny(token, "`/*.") && token[0] != '<'
	likeMakefile := strings.HasSuffix(token, "file") && unicode.IsUpper(rune(token[0]))
	return punctuated || likeMakefile
}

func opensSentence(token string) bool {
	return 'A' <= token[0] && token[0] <= 'Z' && token != strings.ToUpper(token)
}

func isProse(token string) bool {
	if looksLikePath(token) {
		return false
	}
	const common = " a all an and any anything are as at code do else everything file files folder for from in is it " +
		"its of on only or plus read-only related repo repository that the their this to under " +
		"what whatever with you your "
	return markdown.IsBlank(token) || isNegation(token) || strings.ContainsAny(token, "<>") ||
		strings.Contains(common, " "+strings.ToLower(token)+" ")
}

func isNegation(token string) bool {
	negations := []string{"not", "never", "no", "except", "excluding", "but", "without", "dont", "leave", "nothing"}
	return slices.Contains(negations, markdown.Words(token))
}
