package carry

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

const (
	handling = `(touch|commit|edit|modif|chang|add|stag|push|inclu|cop[yi]|carr|shar|read|open|us(e|ing)|` +
		`check|track|publish|upload|bring|take|send|look|go |creat|wr[io]te|written|author)\w*`
	negation = `(\bnot|n['’]?t|\bnever|\bwithout|\bno need to)( (ever|to|be|get))* `
	ban      = `(` + negation + handling + `|\b(leave|ignore|skip|avoid|exclude|omit|disregard|forget|hands off)\b)`
)

var (
	// banBefore forbids the files that follow it in a clause.
	banBefore = pattern(`(?i)` + ban + `|\b(except|other than|apart from|(stay|keep) (away|out|off))\b|` +
		`\b(but|not|never|without)\W*$|^\W*(do not|don['’]?t|never)\b`)
	// banAfter forbids the file before it, since it has no other object.
	banAfter = pattern(`(?i)` + ban + `\W*( (it|them|this|that|these|those|the files?|alone|as is|be)\b|[.,;:!)|]|$)|` +
		`\b(not|never) (to )?be ` + handling)
	// banAround forbids any file of its clause.
	banAround = pattern(`(?i)\b(private|personal|confidential|sensitive|secrets?|credentials|unrelated|irrelevant|` +
		`mine|my own|scratch|off.limits|out.of.scope|ignored|excluded|left (alone|out|behind)|untouched|local.only|` +
		`(user|someone else)['’]s|nothing to do with|(stays?|remains?) ` +
		`(here|where|put|local|behind|out|uncommitted|untracked)|` +
		`keep\b.*\b(out|local|uncommitted|untracked)|privat|privad[oa]|finger weg|in ruhe|` +
		`nicht (an\w+|ändern|committen|berühren)|ne (pas )?(touch|modifi|commit)\w*|` +
		`n(o|ão|on) (to[cq]|modifi|mex)\w*)\b|` +
		`(\bnot|n['’]t) (part|related|relevant|yours|ours|belong|for (you|this|commit)|in scope|needed)|` +
		`\b(stray|pre.?existing|no idea|on purpose|deliberately|intentionally|` +
		`(from|by|belongs? to) (the user|someone)|` +
		`already (there|here|dirty|present)|(was|were) (there|here|dirty) (before|when|already)|` +
		`not (my|our|from this|by me)|to (the )?\.?(git)?ignore|never (should|must|will|leaves?)|` +
		`(stays?|remains?|only) on (this|my|the|your) (machine|laptop|computer|disk))\b|` +
		`priv[ée]|не (трог|измен|коммит)|不要|请勿|触らない|しないで`)

	// harmless has the words of a ban and is none: a double negative, or the name of some code.
	harmless = pattern(`(?i)(\bdo )?(\bnot|\bdon['’]?t|\bnever) (forget|lose|overlook)\b|` +
		`\b(private|secrets?|credentials|skip|ignore|exclude)( key| data)? ` +
		`(logic|loader|parser|handler|handling|function|method|field|flag|option|scanner|rotation|validation)s?\b`)
	// notYet tells how far the work has got, unless a demand makes it a ban: "make sure that it is not committed".
	notYet = pattern(`(?i)(\bnot|n['’]t)( yet| been)* (committed|staged|pushed)\b`)
	demand = pattern(`(?i)\b(sure|ensure|verify|check|confirm|careful|important|must|should|so that|keep|stays?)\b`)

	fileLike  = pattern(`[\w~.-]*(\w\.\w|/)[\w./-]*[\w/]`)
	clauseEnd = pattern(`(?i)[.!?;](\s|$)|[。；]|,\s+but\s+(do|don|never|leave|ignore|keep)|\balone,?\s+(and|then)\s`)
	blockLine = pattern(`^\s*([-*+>|#]|\d+[.)]|` + "```" + `|~~~|[\w-]+:\s|$)`)
	listItem  = pattern(`^(\s|[-*+|]|\d+[.)]|` + "```" + `|~~~|$|\S+$)`)

	statusCode  = pattern(`^[\s*>-]*` + "`?" + `(\?\?|[MDRU]{1,2}|A[MD ]|(modified|deleted|new file|renamed):\s)\s+"?$`)
	statusNote  = pattern(`^ — changed( since \w+)?[ \t]*(\n|$)`) // as `handoff-tui new` fills it in
	statusLabel = pattern(`(?i)untracked files|git status`)
	promptLine  = pattern(`^\s*[$%❯] `)
	listCommand = pattern(`^\s*[$%❯] (.*[;&] *)?(ls|ll|find|fd|tree|du|grep|rg|git (status|ls-files|clean))\b`)
)

// reach bounds how far from a path its sentence is looked for.
const reach = 2000

// forbids reports whether the words around a path tell the reader to keep away from it.
func forbids(text string, start, end int) bool {
	before, after := blockBefore(text, start), blockAfter(text, end)
	if ends := clauseEnd().FindAllStringSubmatchIndex(before, -1); len(ends) > 0 {
		last := ends[len(ends)-1]
		before = before[clauseStart(last):]
	}
	before, after = withoutPaths(before), withoutPaths(untilNextFile(after))
	demanded := demand().MatchString(before + after)
	before, after = withoutHarmless(before, demanded), withoutHarmless(after, demanded)
	if banBefore().MatchString(before) || banAfter().MatchString(after) || banAround().MatchString(before+" F "+after) {
		return true
	}
	return slices.ContainsFunc(labels(text, start), func(label string) bool {
		label = withoutHarmless(withoutPaths(label), demand().MatchString(label))
		return banBefore().MatchString(label) || banAround().MatchString(label)
	})
}

// withoutHarmless drops the phrases that only look like a ban.
func withoutHarmless(words string, demanded bool) string {
	if !demanded {
		words = notYet().ReplaceAllString(words, " pending")
	}
	return harmless().ReplaceAllString(words, "mind")
}

// clauseStart is the offset after a match of clauseEnd. The verb after a "but" belongs to the new clause.
func clauseStart(match []int) int {
	const verb = 2
	if match[2*verb] >= 0 {
		return match[2*verb]
	}
	return match[1]
}

// untilNextFile keeps the rest of a path's clause, and the clauses after it for as long as they name no other file.
func untilNextFile(after string) string {
	other := len(after)
	ends := clauseEnd().FindAllStringIndex(after, -1)
	if len(ends) > 0 {
		if at := fileLike().FindStringIndex(after[ends[0][1]:]); at != nil {
			other = ends[0][1] + at[0]
		}
	}
	for _, end := range slices.Backward(ends) {
		if other < len(after) && end[1] <= other {
			return after[:end[0]]
		}
	}
	return after
}

// withoutPaths keeps a name such as private.go from being read as a word, and drops emphasis.
func withoutPaths(text string) string {
	text = strings.NewReplacer("*", "", "`", "", "_", " ").Replace(fileLike().ReplaceAllString(text, "F"))
	return " " + strings.Join(strings.Fields(text), " ")
}

// blockBefore is the text from the start of the paragraph, list item or table row up to an offset.
func blockBefore(text string, at int) string {
	lines := strings.Split(text[max(at-reach, 0):at], "\n")
	first := len(lines) - 1
	for first > 0 && !startsBlock(lines, first) {
		first--
	}
	return strings.Join(lines[first:], " ")
}

// startsBlock is given lines whose last one is cut short, and so is not blank even if it is empty.
func startsBlock(lines []string, i int) bool {
	line, above := lines[i], lines[i-1]
	if i == len(lines)-1 {
		line += "F"
	}
	return blockLine().MatchString(line) || strings.TrimSpace(above) == "" || strings.HasPrefix(above, "#")
}

// blockAfter is the text from an offset to the end of its paragraph, list item or table row.
func blockAfter(text string, at int) string {
	lines := strings.Split(text[at:min(at+reach, len(text))], "\n")
	end := 1
	for end < len(lines) && !blockLine().MatchString(lines[end]) {
		end++
	}
	return strings.Join(lines[:end], " ")
}

// labels lists what introduces the line at an offset: the lines with a colon above its list, and its section's heading.
// The document's title is none, since it speaks of the task.
func labels(text string, at int) []string {
	lines := strings.Split(text[:at], "\n")
	inList := listItem().MatchString(lines[len(lines)-1])
	indent := indentOf(lines[len(lines)-1] + "F")
	var found []string
	for i, line := range slices.Backward(lines[:len(lines)-1]) {
		if strings.HasPrefix(line, "#") {
			isTitle := strings.HasPrefix(line, "# ") && !strings.Contains("\n"+strings.Join(lines[:i], "\n"), "\n#")
			if isTitle {
				return found
			}
			return append(found, line)
		}
		isItem := listItem().MatchString(line)
		isOutside := indentOf(line) < indent || !blockLine().MatchString(line) || strings.HasPrefix(line, "**")
		if label := strings.TrimRight(line, "* "); inList && isOutside && isLabel(label, line) {
			found = append(found, label)
		}
		inList = inList && isItem && (len(found) == 0 || indentOf(line) > 0)
	}
	return found
}

func isLabel(trimmed, line string) bool {
	return strings.HasSuffix(trimmed, ":") || (strings.HasPrefix(line, "**") && strings.HasSuffix(line, "**"))
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// isStatusLine reports whether a path stands in a copy of `git status`, which lists a file whether or not it belongs.
func isStatusLine(text string, at, end int) bool {
	if statusNote().MatchString(text[end:]) {
		return true
	}
	prefix := text[strings.LastIndexByte(text[:at], '\n')+1 : at]
	alone := strings.TrimSpace(prefix) == ""
	return statusCode().MatchString(prefix) || (alone && slices.ContainsFunc(labels(text, at), statusLabel().MatchString))
}

// isListing reports whether a path stands in the output of a command that lists files, such as `$ ls`.
func isListing(text string, at int) bool {
	lines := strings.Split(text[max(at-reach, 0):at], "\n")
	for _, line := range slices.Backward(lines[:len(lines)-1]) {
		trimmed := strings.TrimSpace(line)
		endsOutput := trimmed == "" || strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~")
		if endsOutput || promptLine().MatchString(line) {
			return listCommand().MatchString(line)
		}
	}
	return false
}
