package standin

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// panel shows the uncommitted changes to the right of the conversation and of any dialog. The first edit on a wide
// screen opens it, and it stays open.
type panel struct {
	open  bool
	files []changedFile
}

type changedFile struct {
	path string
	diff diff
}

const (
	panelOpensAt = 144 // columns
	panelFitsAt  = 110
	panelMaxSize = 90
	besidePanel  = 70 // the least that is left for the conversation
)

// width is the number of columns that the panel takes, with its border.
func (p *panel) width(cols int) int {
	if !p.open || cols < panelFitsAt {
		return 0
	}
	return min(cols*45/100, panelMaxSize, cols-besidePanel)
}

// refresh reads the changes of a checkout again, if the panel is open.
func (p *panel) refresh(dir string) {
	if !p.open {
		return
	}
	p.files = nil
	paths, _ := git(dir, "diff", "--name-only", "--relative", "HEAD")
	untracked, _ := git(dir, "ls-files", "--others", "--exclude-standard")
	for _, path := range append(splitLines(paths), splitLines(untracked)...) {
		before, _ := git(dir, "show", "HEAD:./"+path)
		after, _ := os.ReadFile(filepath.Join(dir, path))
		p.files = append(p.files, changedFile{path, compare(before, strings.TrimSpace(string(after)))})
	}
}

func (p *panel) render(width int) []string {
	spread := func(left, right string) string { return pad(left, width-ansi.StringWidth(right)-1) + right }
	var (
		list, hunks    []string
		added, removed int
	)
	for _, f := range p.files {
		added += f.diff.added
		removed += f.diff.removed
		list = append(list, spread(f.path, fmt.Sprintf("+%d -%d", f.diff.added, f.diff.removed)))
		hunks = append(hunks, "", rule("─", width-1), spread(f.path, "[ ask ]"), rule("─", width-1))
		hunks = append(hunks, f.diff.lines...)
	}
	total := fmt.Sprintf("%d files changed +%d -%d", len(p.files), added, removed)
	switch len(p.files) {
	case 0:
		total, list = "", []string{" No changes this session"}
	case 1:
		total = strings.Replace(total, "files", "file", 1)
	}
	return slices.Concat([]string{spread("", "✕"), spread(total, "source: Current ▾"), ""}, list, hunks)
}

// drawBeside adds the panel to rows that have been fitted to the rest of the screen.
func (p *panel) drawBeside(rows []string, cols int) {
	width := p.width(cols)
	if width == 0 {
		return
	}
	lines := p.render(width - 1)
	for i, row := range rows {
		rows[i] = pad(row, cols-width) + dim("│")
		if i < len(lines) {
			rows[i] += ansi.Truncate(lines[i], width-1, "")
		}
	}
}

func pad(text string, width int) string {
	return text + strings.Repeat(" ", max(0, width-ansi.StringWidth(text)))
}
