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
	functions := template.FuncMap{"join": strings.Join}
	t, err := template.New(name+".md").Funcs(functions).ParseFS(prompts, "prompts/"+name+".md")
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = t.Execute(&text, values)
	return text.String(), err
}
