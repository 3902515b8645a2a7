package data

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// ParseYAML reads all the documents of a text as one. If the text does not parse, the error says why, and the value
// holds each entry as it reads on its own.
func ParseYAML(text string) (Value, error) {
	return parseYAML(strings.ReplaceAll(text, ":\u00a0", ": "), 0) // pasted text may have a no-break space there
}

func parseYAML(text string, depth int) (Value, error) {
	var all Value
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		if err != nil {
			return salvage(text, depth), err
		}
		all.add(fromYAML(document.Content[0], depth))
	}
}

func (v *Value) add(more Value) {
	v.Text += more.Text
	v.Items = append(v.Items, more.Items...)
	v.Fields = append(v.Fields, more.Fields...)
}

func fromYAML(node *yaml.Node, depth int) (v Value) {
	switch {
	case depth > deepest, node.Tag == "!!null":
	case node.Kind == yaml.AliasNode:
		v.Text = node.Alias.Value // following more than a scalar could multiply a small file without bound
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			v.Items = append(v.Items, fromYAML(item, depth+1))
		}
		// A template's [placeholder] is, to YAML, a list of one.
		if node.Style == yaml.FlowStyle && len(v.Items) == 1 && node.Content[0].Style == 0 {
			v.Text = "[" + v.Items[0].Text + "]"
		}
	case node.Kind == yaml.MappingNode:
		for i := 0; i+1 < len(node.Content); i += 2 {
			v.Fields = append(v.Fields, newField(node.Content[i].Value, fromYAML(node.Content[i+1], depth+1)))
		}
	default:
		v.Text = node.Value
	}
	return v
}

// salvage reads the entries of a text that does not parse. A value that still does not parse is the rest of its line.
func salvage(text string, depth int) (v Value) {
	if depth > deepest {
		return v
	}
	for _, entry := range entries(text) {
		head, below, _ := strings.Cut(strings.TrimLeft(entry, " \t"), "\n")
		key, rest, isKey := CutKey(head)
		switch {
		case strings.HasPrefix(head, "- "):
			item, _ := parseYAML(strings.Replace(entry, "-", " ", 1), depth+1)
			v.Items = append(v.Items, item)
		case !isKey:
			v.Text += head
		case rest == "" || rest[0] == '#':
			nested, _ := parseYAML(strings.ReplaceAll(below, "\t", "  "), depth+1)
			v.Fields = append(v.Fields, newField(key, nested))
		default:
			var node yaml.Node
			if yaml.Unmarshal([]byte(entry), &node) == nil {
				v.add(fromYAML(node.Content[0], depth))
			} else {
				v.Fields = append(v.Fields, newField(key, Value{Text: rest}))
			}
		}
	}
	return v
}

// entries splits a text at the lines that stand at its margin. A list at the margin belongs to the key before it.
func entries(text string) []string {
	var starts []int
	offset, margin, inList := 0, 0, false
	for line := range strings.Lines(text) {
		trimmed := strings.TrimLeft(line, " \t")
		indent, isItem := len(line)-len(trimmed), strings.HasPrefix(trimmed, "- ")
		switch {
		case strings.TrimSpace(trimmed) == "" || trimmed[0] == '#':
		case starts == nil:
			margin, inList = indent, isItem
			starts = append(starts, offset)
		case indent <= margin && isItem == inList:
			starts = append(starts, offset)
		}
		offset += len(line)
	}
	var parts []string
	for i, end := range append(starts, len(text))[1:] {
		parts = append(parts, text[starts[i]:end])
	}
	return parts
}
