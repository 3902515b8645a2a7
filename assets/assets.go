// Package assets holds the texts that are built into the program.
package assets

import (
	"embed"
	"strings"
	"text/template"
)

// Skill teaches an agent to hand off.
//
//go:embed skill/SKILL.md
var Skill string

//go:embed prompts
var prompts embed.FS

// Prompt fills in one of the templates under prompts.
func Prompt[T any](name string, values T) (string, error) {
	t, err := template.New(
		name+".md",
	).Funcs(
		template.FuncMap{"join": strings.Join},
	).ParseFS(
		prompts,
		"prompts/"+name+".md",
	)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = t.Execute(&text, values)
	return text.String(), err
}
