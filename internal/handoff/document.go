package handoff

import (
	"strings"

	"handoff-tui/internal/handoff/data"
	"handoff-tui/internal/handoff/guess"
	"handoff-tui/internal/handoff/markdown"
)

// document is a text taken apart.
type document struct {
	text   string
	front  fields
	body   string
	blocks []markdown.Block

	language data.Language // of the body
	data     data.Value    // the body, if it is JSON or YAML
	dataErr  error
}

func parseDocument(text string) *document {
	front, body, skipped := splitFront(text)
	return &document{text: text, front: front, body: body, blocks: markdown.Parse(body, skipped)}
}

// readData reads the body of notes as JSON or YAML, if that is what it is.
func (d *document) readData(path string) {
	skipped := strings.Count(d.text[:len(d.text)-len(d.body)], "\n")
	language, source := data.Detect(path, d.body)
	source = strings.Repeat("\n", skipped) + source // so that an error names the line of the file
	switch language {
	case data.JSON:
		d.data, d.dataErr = data.ParseJSON(source)
	case data.YAML, data.MaybeYAML:
		d.data, d.dataErr = data.ParseYAML(source)
	}
	d.language = language
}

// isData reports whether the body is surely JSON or YAML.
func (d *document) isData() bool { return d.language == data.JSON || d.language == data.YAML }

// notes is what guesses are made from.
func (d *document) notes(format Format) guess.Notes {
	notes := guess.Notes{Body: d.body, Blocks: d.blocks, Data: d.data}
	if front, _ := SplitFront(d.text); front != "" && format != Relay {
		notes.Front, _ = data.ParseYAML(front)
	}
	if d.isData() {
		// What looks like Markdown in such a file is its comments, apart from a title above a fence.
		notes.Body, notes.Blocks = "", nil
		if len(d.blocks) > 1 && d.blocks[1].Kind == markdown.Code {
			notes.Blocks = d.blocks[:1]
		}
	}
	return notes
}

// section is what lies under the first heading that starts with the given words, and that heading's line, or 0.
func (d *document) section(name string) ([]markdown.Block, int) {
	for i := range d.blocks {
		if b := &d.blocks[i]; b.Kind == markdown.Heading && markdown.StartsWith(b.Name, name) {
			return markdown.Under(d.blocks, i), b.Line
		}
	}
	return nil, 0
}

func (d *document) has(name string) bool {
	_, line := d.section(name)
	return line > 0
}

func (d *document) sections() []Section {
	var sections []Section
	for i := range d.blocks {
		b := &d.blocks[i]
		if b.Kind != markdown.Heading || b.Level == markdown.LabelLevel {
			continue
		}
		end := len(d.body)
		if next := i + 1 + len(markdown.Under(d.blocks, i)); next < len(d.blocks) {
			end = d.blocks[next].Start
		}
		_, body, _ := strings.Cut(d.body[b.Start:max(b.Start, end)], "\n")
		body = strings.Trim(body, "\n")
		sections = append(sections, Section{Title: b.Text, Level: b.Level, Line: b.Line, Body: body})
	}
	return sections
}
