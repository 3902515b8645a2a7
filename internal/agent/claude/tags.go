package claude

import (
	"strings"
)

// element is a text that the CLI has put between tags for the model, as in <bash-input>ls</bash-input>.
type element struct{ name, attributes, inside string }

// cutElement takes the element with which a text starts, if its name is wanted. One that is never closed runs to the
// end.
func cutElement(text string, wanted func(name string) bool) (e element, rest string, ok bool) {
	const longestTag = 1000
	opened, isTag := strings.CutPrefix(text, "<")
	if !isTag {
		return e, text, false
	}
	tag, _, isTag := strings.Cut(opened[:min(len(opened), longestTag)], ">")
	e.name, e.attributes, _ = strings.Cut(tag, " ")
	isName := e.name != "" && strings.Trim(e.name, "abcdefghijklmnopqrstuvwxyz-_") == ""
	if !isTag || !isName || !wanted(e.name) {
		return e, text, false
	}
	e.inside, rest, _ = strings.Cut(opened[len(tag)+1:], "</"+e.name)
	_, rest, _ = strings.Cut(rest, ">") // a closing tag may repeat the attributes
	return e, rest, true
}

// replaceElements replaces each wanted element that starts a line or follows another.
func replaceElements(text string, wanted func(name string) bool, with func(element) string) string {
	if !strings.Contains(text, "<") {
		return text
	}
	var replaced strings.Builder
	for text != "" {
		e, rest, ok := cutElement(strings.TrimLeft(text, " "), wanted)
		if ok {
			replaced.WriteString(with(e))
		} else {
			var line string
			line, rest, _ = strings.Cut(text, "\n")
			replaced.WriteString(text[:min(len(line)+1, len(text))])
		}
		text = rest
	}
	return replaced.String()
}

// splitElements takes the wanted elements out of a text.
func splitElements(text string, wanted func(name string) bool) (elements []element, rest string) {
	rest = replaceElements(text, wanted, func(e element) string {
		elements = append(elements, e)
		return ""
	})
	return elements, rest
}

// withoutTags turns each element of a text into a name and a value. Markup, such as that of a web page, stays.
func withoutTags(text string) string {
	const deepest = 3 // each level reads the text again
	return withoutNestedTags(text, deepest)
}

func withoutNestedTags(text string, levels int) string {
	isField := func(name string) bool {
		switch name {
		case "status", "stdout", "stderr", "output", "error", "result", "summary", "note", "usage", "timestamp", "event":
			return true
		}
		return isCompound(name)
	}
	return replaceElements(text, isField, func(e element) string {
		value := strings.TrimSpace(e.inside)
		if e.name == "usage" {
			return ""
		}
		if levels > 1 && isCompound(e.name) { // the others hold a program's output, which may be markup
			value = withoutNestedTags(value, levels-1)
		}
		if strings.Contains(value, "\n") {
			return e.name + ":\n" + value
		}
		return e.name + ": " + value
	})
}

// isCompound reports whether a tag's name has several words, as the CLI's have and those of HTML do not.
func isCompound(name string) bool { return strings.ContainsAny(name, "-_") }

// tagged is the text inside the first element of that name, or "".
func tagged(said, tag string) string {
	_, after, _ := strings.Cut(said, "<"+tag+">")
	inside, _, _ := strings.Cut(after, "</"+tag+">")
	return inside
}

// attribute is the value of one of an element's attributes, or "".
func (e element) attribute(name string) string {
	_, after, _ := strings.Cut(" "+e.attributes, " "+name+`="`)
	value, _, _ := strings.Cut(after, `"`)
	return value
}
