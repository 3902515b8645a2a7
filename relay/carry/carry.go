package carry

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/config"
	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/handoff"
	"handoff-tui/internal/refusal"
	"handoff-tui/relay/worktree"
)

// The values of --carry other than a path.
const (
	All  = "all"
	None = "none"
	Auto = "auto" // the default
)

// Reason says why a file is carried or left.
type Reason string

// The reasons to carry a file, and then those to leave one.
const (
	Named   Reason = "the handoff names it"
	Edited  Reason = "the handoff's session edited it"
	Renamed Reason = "it is the other half of a rename"
	Chosen  Reason = "you chose it"

	Unrelated  Reason = "the handoff does not name it"
	Forbidden  Reason = "the handoff seems to keep it out"
	Unclear    Reason = "the handoff may mean something else"
	Listed     Reason = "the handoff has it only in a list from git or a command"
	Coincident Reason = "it changed while the handoff's session ran a command"
	OtherStart Reason = "the worktree does not start at your HEAD"
	NotChosen  Reason = "you did not choose it"
	Repository Reason = "it is a repository of its own"
)

// Of words the reason for a number of files.
func (r Reason) Of(files int) string {
	if files == 1 {
		return string(r)
	}
	return strings.NewReplacer("it is", "each is", "it changed", "they changed", " it", " them").Replace(string(r))
}

func (r Reason) carries() bool { return r == Named || r == Edited || r == Renamed || r == Chosen }

// File is one uncommitted file.
type File struct {
	Path    string // from the checkout's root
	Carried bool
	Reason  Reason
}

// Files is a checkout's uncommitted files.
type Files []File

// Carried lists the paths that go along.
func (fs Files) Carried() []string { return fs.paths(true) }

// Left lists the paths that stay behind.
func (fs Files) Left() []string { return fs.paths(false) }

func (fs Files) paths(carried bool) []string {
	var paths []string
	for _, f := range fs {
		if f.Carried == carried {
			paths = append(paths, f.Path)
		}
	}
	return paths
}

// Request is a launch into a new worktree.
type Request struct {
	Config  config.Config
	Handoff handoff.Handoff
	From    git.Checkout
	AtHead  bool           // the worktree starts at From's commit, of which the files are changes
	Extras  []string       // these are copied as ignored files, and never as work
	Writer  *agent.Session // the session that hands off; nil if it has to be searched for
	Choices []string       // the user's: All, None, Auto, or a path from Config.Dir
}

// Choose decides on each uncommitted file. Handoffs are not work, and are in the list only if they go along.
func Choose(ctx context.Context, r Request) (Files, error) {
	paths, err := r.uncommitted(ctx)
	if err != nil {
		return nil, err
	}
	chosen, err := r.chosen(paths)
	if err != nil || len(paths) == 0 {
		return nil, err
	}
	scanned := make(chan map[string]handoff.Format, 1)
	go func() { scanned <- r.handoffs(ctx) }()
	reasons := map[string]Reason{}
	automatic := len(r.Choices) == 0 || slices.Contains(r.Choices, Auto)
	if automatic && r.AtHead {
		if reasons, err = r.judge(ctx, paths); err != nil {
			return nil, err
		}
		if err := r.joinRenames(ctx, reasons); err != nil {
			return nil, err
		}
	}
	formats := <-scanned
	var list Files
	for _, path := range paths {
		f := File{Path: path, Reason: reasons[path]}
		format, isHandoff := formats[filepath.Join(r.From.Top, path)]
		cited := f.Reason == Named && (format == handoff.PlanFormat || r.Handoff.Format == handoff.Typed)
		switch {
		case isRepository(filepath.Join(r.From.Top, path)):
			f.Reason = Repository
		case chosen[path]:
			f.Reason = Chosen
		case isHandoff && !cited:
			continue
		case slices.Contains(r.Choices, All):
			f.Reason = Chosen
		case !automatic:
			f.Reason = NotChosen
		case !r.AtHead:
			f.Reason = OtherStart
		}
		f.Carried = f.Reason.carries()
		if r.Handoff.Format == handoff.Typed {
			f.Reason = Reason(strings.Replace(string(f.Reason), "the handoff", "the task", 1))
		}
		list = append(list, f)
	}
	return list, nil
}

func isRepository(path string) bool {
	return files.Digest(path) == "" && files.Exists(filepath.Join(path, ".git"))
}

// uncommitted leaves out our own files, and a linked .claude that holds them.
func (r Request) uncommitted(ctx context.Context) ([]string, error) {
	status, err := git.Dir(r.From.Top).Status(ctx)
	if err != nil {
		return nil, refusal.New("the uncommitted work cannot be listed",
			fmt.Sprintf("make `git status` work in %s (%v)", r.From.Top, err))
	}
	ours := map[string]bool{".claude": true}
	for _, path := range r.Extras {
		ours[path] = true
		ours[strings.TrimPrefix(files.Resolve(filepath.Join(r.From.Top, path)), r.From.Top+"/")] = true
	}
	ourFolders := []string{worktree.Folder, ".claude/.runtime"}
	paths := slices.DeleteFunc(status.Dirty, func(path string) bool {
		holds := func(dir string) bool { return files.Within(path, dir) }
		// The handoff itself stays in the list, since the user may choose to carry it.
		return ours[path] || slices.ContainsFunc(ourFolders, holds) || !handoff.IsWork(r.From.Top, path, "")
	})
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// chosen gives the files that the user's paths stand for. A folder stands for all the uncommitted files in it.
func (r Request) chosen(paths []string) (map[string]bool, error) {
	if slices.Contains(r.Choices, All) && slices.Contains(r.Choices, None) {
		return nil, refusal.New("--carry has both "+All+" and "+None, "give one of them")
	}
	chosen := map[string]bool{}
	for _, choice := range r.Choices {
		if choice == All || choice == None || choice == Auto {
			continue
		}
		given := r.Config.Absolute(choice)
		wanted, found := files.ResolveDir(given), false
		for _, path := range paths {
			if choice != "" && files.Within(filepath.Join(r.From.Top, path), wanted) {
				chosen[path], found = true, true
			}
		}
		if !found {
			return nil, refusal.New(fmt.Sprintf("--carry %q matches no uncommitted file of %s", choice, r.From.Top),
				"check the path; an ignored file goes along through `copy` in "+config.RepoFile)
		}
	}
	return chosen, nil
}

func (r Request) handoffs(ctx context.Context) map[string]handoff.Format {
	settings, _ := config.ForRepo(ctx, r.From)
	var finder handoff.Finder
	finder.StartIn(r.Config.Dir)
	found, _ := finder.Scan(ctx, r.From.Top, settings.Handoffs)
	formats := map[string]handoff.Format{files.ResolveDir(r.Handoff.Path): r.Handoff.Format}
	for _, f := range found {
		formats[f.Path] = f.Format
	}
	return formats
}

// judge gives a reason for each path. A handoff that keeps a file out overrules its session's edits.
func (r Request) judge(ctx context.Context, paths []string) (map[string]Reason, error) {
	tracked, err := git.Dir(r.From.Top).Read(ctx, "ls-files", "-z")
	if err != nil {
		return nil, err
	}
	text := document{text: r.Handoff.Text, top: r.From.Top, home: r.Config.Env.Get("HOME")}
	reasons := text.judge(paths, git.Fields(tracked))
	open := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		decided := reasons[path] == Named || reasons[path] == Forbidden
		return decided || !handoff.IsWork(r.From.Top, path, r.Handoff.Path)
	})
	if len(open) == 0 || r.Handoff.Format == handoff.Typed {
		return reasons, nil
	}
	writer := r.writer()
	for _, path := range open {
		file := filepath.Join(r.From.Top, path)
		coincident := len(writer.commandsAt(file)) > 0
		// A session that is handed off has not been asked to name its files, and its commands' output is its work.
		if writer.edited(file) || (coincident && r.Writer != nil) {
			reasons[path] = Edited
		} else if reasons[path] == Unrelated && coincident {
			reasons[path] = Coincident
		}
	}
	return reasons, nil
}
