package main

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"handoff-tui/internal/config"
	"handoff-tui/internal/handoff"
)

const projectRoot = "../.."

func readPage(t *testing.T, page string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(projectRoot, page))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// manualPages gives each page's path from the project's root.
func manualPages(t *testing.T) []string {
	t.Helper()
	docs, err := fs.Glob(os.DirFS(projectRoot), "docs/*.md")
	if err != nil || len(docs) == 0 {
		t.Fatalf("no pages in docs/: %v", err)
	}
	return append(docs, "README.md", "CHANGELOG.md")
}

var (
	codeBlock    = regexp.MustCompile("(?ms)^```\\w*\n(.*?)^```$")
	markdownLink = regexp.MustCompile(`\]\(([^)#]*)#?([^)]*)\)`)
	heading      = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor  = regexp.MustCompile(`[^\p{L}\p{N} _-]`)
)

// anchors names a page's headings as GitHub does.
func anchors(page string) (names []string) {
	for _, h := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(h[1]), "")
		names = append(names, strings.ReplaceAll(words, " ", "-"))
	}
	return names
}

func TestEveryLinkOfTheManualResolves(t *testing.T) {
	for _, page := range manualPages(t) {
		prose := codeBlock.ReplaceAllString(readPage(t, page), "")
		for _, link := range markdownLink.FindAllStringSubmatch(prose, -1) {
			target, anchor := page, link[2]
			if link[1] != "" {
				target = path.Join(path.Dir(page), link[1])
			}
			if _, err := os.Stat(filepath.Join(projectRoot, target)); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(readPage(t, target)), anchor) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	readme := readPage(t, "README.md")
	for _, page := range manualPages(t) {
		if page != "README.md" && !strings.Contains(readme, "]("+page+") |") {
			t.Errorf("the README's table lacks %s", page)
		}
	}
}

func TestManualListsEverySetting(t *testing.T) {
	manual := readPage(t, "docs/config.md")
	user := reflect.VisibleFields(reflect.TypeFor[config.Settings]())
	repo := reflect.VisibleFields(reflect.TypeFor[config.Repo]())
	for _, field := range slices.Concat(user, repo) {
		name := field.Tag.Get("toml")
		if name != "" && !strings.Contains(manual, "`"+name+"`") {
			t.Errorf("docs/config.md lacks the setting %s", name)
		}
	}
}

func TestTheManualsHandoffAndPlanAreAccepted(t *testing.T) {
	formats := map[string]handoff.Format{"docs/handoffs.md": handoff.Notes, "docs/plans.md": handoff.PlanFormat}
	for page, format := range formats {
		example := codeBlock.FindStringSubmatch(readPage(t, page))[1]
		h := handoff.Parse("EXAMPLE.md", []byte(example))
		if h.Format != format || len(h.Refusals)+len(h.Warnings) > 0 {
			t.Errorf("the first example of %s has the format %s, and these findings: %v", page, h.Format, h.Findings)
		}
	}
}

func TestManualListsEveryCommandAndFlag(t *testing.T) {
	manual, _, _ := strings.Cut(readPage(t, "docs/commands.md"), "\n## ")
	commands := slices.DeleteFunc(new(app).root().Commands(), func(c *cobra.Command) bool { return c.Hidden })
	for _, c := range commands {
		var flags strings.Builder
		c.LocalFlags().VisitAll(func(f *pflag.Flag) { fmt.Fprintf(&flags, " `--%s`", f.Name) })
		if row := fmt.Sprintf("\n| `%s` |%s |", c.Use, &flags); !strings.Contains(manual, row) {
			t.Errorf("docs/commands.md lacks a row that starts:%s", row)
		}
	}
	if rows := strings.Count(manual, "\n| `"); rows != len(commands) {
		t.Errorf("docs/commands.md lists %d commands, and there are %d", rows, len(commands))
	}
}
