package land

import (
	"cmp"
	"context"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"handoff-tui/ansi"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/ledger"
	"handoff-tui/internal/secret"
	"handoff-tui/relay"
)

// GitHub's limits, in characters.
const (
	longestTitle = 256
	longestBody  = 65536
)

// Description is the title and the body of a pull request.
type Description struct{ Title, Body string }

// ParseDescription reads the form of String: the first line is the title.
func ParseDescription(text string) Description {
	title, body, _ := strings.Cut(strings.TrimSpace(handoff.Decode([]byte(text))), "\n")
	return Description{Title: strings.TrimSpace(title), Body: strings.TrimSpace(body)}
}

func (d Description) String() string { return strings.TrimSpace(d.Title + "\n\n" + d.Body) }

// Check says why a description cannot be published, or gives nil.
func (d Description) Check() error {
	switch {
	case strings.TrimSpace(d.Title) == "":
		return errors.New("the pull request has no title: give it one")
	case utf8.RuneCountInString(d.Title) > longestTitle:
		return errors.New("the title is over 256 characters: shorten it")
	case utf8.RuneCountInString(d.Body) > longestBody:
		return errors.New("the body is over 65,536 characters: shorten it")
	}
	return nil
}

func (d Description) masked() Description {
	return Description{Title: secret.Mask(ansi.Line(d.Title)), Body: secret.Mask(ansi.Sanitize(d.Body))}
}

// describe drafts a description from the task's title, the successor's result and the commits.
func (w *work) describe(ctx context.Context) (Description, error) {
	const mostCommits = 50
	commits, err := w.git.Log(ctx, w.remoteBase, w.tip, mostCommits)
	if err != nil {
		return Description{}, err
	}
	commits = slices.DeleteFunc(commits, func(c git.Logged) bool { return c.Merge })
	slices.Reverse(commits)
	private := w.privateText()
	summary, firstSubject := []string{private.publishable(w.row.Result())}, ""
	var changes []string
	for _, c := range commits {
		subject := private.withoutPaths(c.Subject)
		firstSubject = cmp.Or(firstSubject, subject)
		changes = append(changes, "- "+subject)
	}
	if len(commits) == 1 {
		summary = append(summary, private.publishable(commits[0].Body))
	}
	template, err := w.template(ctx)
	d := Description{
		Title: cmp.Or(private.taskTitle(w.row.Source()), firstSubject, w.branch),
		Body:  fill(template, paragraphs(summary...), strings.Join(changes, "\n")),
	}
	return d.masked(), err
}

// taskTitle is "" for a title that is about the handoff and not the work, or that was guessed from the handoff's prose.
func (p privateText) taskTitle(source ledger.Source) string {
	const longest = 72
	title := p.withoutPaths(source.Title)
	if source.Format != handoff.Typed && !containsAny(p.words, "# "+title, "title: "+title, `title: "`+title) {
		return ""
	}
	label := regexp.MustCompile(`(?i)^(session |context )?hand-?(off|over)( notes?| document)?\s*[:—–-]\s*`)
	generic := regexp.MustCompile(`(?i)hand-?(off|over)|^(notes?|status|summary|session.*|next steps)$|\d{4}-\d\d-\d\d`)
	title = strings.TrimSpace(label.ReplaceAllString(title, ""))
	cut := strings.HasSuffix(title, "…") || strings.Contains(title, localPath)
	if cut || utf8.RuneCountInString(title) > longest || generic.MatchString(title) {
		return ""
	}
	return title
}

const localPath = "[local path]"

// privateText is what must not be published of a row.
type privateText struct {
	words     string // of its handoff and its prompt, with single spaces between them
	checkouts []string
	paths     *regexp.Regexp
}

func (w *work) privateText() privateText {
	words, _ := relay.Original(w.cfg, w.row) // without it, the prompt is all that is known
	if w.row.Session != nil {
		words += " " + w.row.Session.Prompt
	}
	roots := []string{"~", "/home", "/Users", "/root", "/tmp", "/private", "/var/folders"}
	for _, root := range nonEmpty(w.cfg.Env.Get("HOME"), w.cfg.Env.Get("TMPDIR"), w.cfg.StateDir, w.cfg.CacheDir,
		path.Dir(w.repo.Main()), path.Dir(w.row.Source().Path)) {
		if len(root) > 1 {
			roots = append(roots, regexp.QuoteMeta(strings.TrimSuffix(root, "/")))
		}
	}
	return privateText{
		words:     ansi.Line(words),
		checkouts: nonEmpty(w.row.Workspace.Checkout.Top, w.row.Workspace.Dir, w.repo.Main()),
		paths:     regexp.MustCompile(`(^|file://|[^\w./-])(?:` + strings.Join(roots, "|") + `)/[^\s"'` + "`" + `)\]]*[\w/]`),
	}
}

// withoutPaths makes the paths inside the repository relative, and hides the other local ones.
func (p privateText) withoutPaths(text string) string {
	for _, top := range p.checkouts {
		text = strings.ReplaceAll(text, top+"/", "")
	}
	return p.paths.ReplaceAllString(text, "${1}"+localPath)
}

// publishable also drops each line that repeats several words running of the handoff or the prompt.
func (p privateText) publishable(text string) string {
	const running, fewest = 6, 4
	var kept []string
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		n, repeats := min(len(words), running), false
		for i := 0; n >= fewest && i+n <= len(words) && !repeats; i++ {
			repeats = strings.Contains(p.words, strings.Join(words[i:i+n], " "))
		}
		if !repeats {
			kept = append(kept, line)
		}
	}
	return strings.TrimSpace(p.withoutPaths(strings.Join(kept, "")))
}
