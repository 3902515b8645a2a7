package codex

import (
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/text"
)

// mostCalls is how many calls of one script get an entry before they have ended.
const mostCalls = 16

// literal matches a string in any of JavaScript's quotes.
const literal = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`(?:[^`\\\\]|\\\\.)*`"

// The patterns are compiled at their first use, which most runs never reach.
var (
	callOrLiteral = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\btools\.(\w+)\(|` + literal) })
	firstLiteral  = sync.OnceValue(
		func() *regexp.Regexp { return regexp.MustCompile(`(?s)^\s*(` + literal + `)\s*[,})]`) },
	)
)

// toolCall is a call of one tool. Its arguments are JSON, a patch, or the source of a script from the call on.
type toolCall struct{ name, arguments string }

// callsIn finds the calls in a script's source. That is for show only: an approval comes from the daemon.
func callsIn(script string) []toolCall {
	var calls []toolCall
	previous := 0
	for _, at := range callOrLiteral().FindAllStringSubmatchIndex(script, -1) {
		if at[2] < 0 || len(calls) == mostCalls {
			continue
		}
		if len(calls) > 0 {
			calls[len(calls)-1].arguments = script[previous:at[0]]
		}
		calls, previous = append(calls, toolCall{script[at[2]:at[3]], script[at[1]:]}), at[1]
	}
	return calls
}

// field is the value of the first key with this name, if that is a literal string.
func (c toolCall) field(key string) string {
	for _, form := range []string{`"` + key + `":`, key + ":"} {
		if _, value, found := strings.Cut(c.arguments, form); found {
			return literalAt(value)
		}
	}
	return ""
}

// planStep is the step that an update of the plan says is under way.
func (c toolCall) planStep() string {
	for step := range strings.SplitSeq(c.arguments, "{") {
		if part := (toolCall{arguments: step}); part.field("status") == "in_progress" {
			return part.field("step")
		}
	}
	return "no step is under way"
}

// patch is the text of a patch that is the call's argument, or "".
func (c toolCall) patch() string {
	if strings.HasPrefix(c.arguments, "*** ") {
		return c.arguments
	}
	return literalAt(c.arguments)
}

// literalAt is the value of the string with which a piece of source starts, or "" if that is computed.
func literalAt(source string) string {
	match := firstLiteral().FindStringSubmatch(source)
	if match == nil || (match[1][0] == '`' && strings.Contains(match[1], "${")) {
		return ""
	}
	quoted := match[1]
	if quoted[0] != '"' {
		asJSON := strings.NewReplacer(
			`\\`, `\\`, `\"`, `\"`, // the escapes that JSON has too
			`\'`, `'`, "\\`", "`", `\$`, `$`, // those that it lacks
			`"`, `\"`, "\n", `\n`, "\t", `\t`, // what it has to have escaped
		)
		quoted = `"` + asJSON.Replace(quoted[1:len(quoted)-1]) + `"`
	}
	return gjson.Parse(quoted).Str
}

// commandOf words a list of arguments. That of a shell is its script.
func commandOf(arguments gjson.Result) string {
	var words []string
	for _, word := range arguments.Array() {
		words = append(words, word.Str)
	}
	if len(words) == 3 && isShell(words[0], words[1]) {
		return words[2]
	}
	for i, word := range words {
		words[i] = text.Quote(word)
	}
	return strings.Join(words, " ")
}

// isShell accepts only the system's own shells, since any other program of such a name has to be seen.
func isShell(program, flag string) bool {
	switch strings.TrimPrefix(strings.TrimPrefix(program, "/usr"), "/bin/") {
	case "bash", "zsh", "sh":
		return strings.Contains(program, "/bin/") && (flag == "-c" || flag == "-lc")
	}
	return false
}

// unwrap takes the shell off a command line whose script is one plainly quoted word. Any other line stays whole, since
// it is about to be approved.
func unwrap(line string) string {
	words := strings.SplitN(line, " ", 3)
	if len(words) < 3 || !isShell(words[0], words[1]) || len(words[2]) < 2 {
		return line
	}
	script := words[2]
	quote, inside := script[0], script[1:len(script)-1]
	special := map[byte]string{'\'': "'", '"': "\"\\$`"}[quote]
	if special == "" || script[len(script)-1] != quote || strings.ContainsAny(inside, special) {
		return line
	}
	return inside
}
