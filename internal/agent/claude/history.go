package claude

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/files"
	"handoff-tui/internal/filestamp"
)

// Transcripts lists the transcripts, newest first, of all the sessions that ran in, above or below one of the folders:
// interactive ones too, and those that have ended.
func (b *Backend) Transcripts(dirs ...string) []string {
	related := relatedProjects(dirs)
	projects, _ := os.ReadDir(b.Home.Path("projects"))
	written := map[string]int64{}
	var paths []string
	for _, project := range projects {
		if !related(project.Name()) {
			continue
		}
		entries, _ := os.ReadDir(b.Home.Path("projects", project.Name()))
		for _, entry := range entries {
			if path := b.Home.Path("projects", project.Name(), entry.Name()); isTranscript(entry) {
				paths = append(paths, path)
				written[path] = filestamp.Of(path).Modified
			}
		}
	}
	slices.SortFunc(paths, func(a, b string) int { return cmp.Compare(written[b], written[a]) })
	return paths
}

// relatedProjects gives a test of whether a project is that of one of the folders, or of one above or below. The name
// alone does not tell the neighbour app-web from the subfolder app/web, so the subfolders are looked up.
func relatedProjects(dirs []string) func(project string) bool {
	const longestSlug = 200 // the CLI ends a longer one in a hash
	clipped := func(slug string) string { return slug[:min(len(slug), longestSlug)] }
	var around, below []string
	for _, dir := range dirs {
		for above := range files.Ancestors(dir) {
			around = append(around, clipped(projectSlug(above)))
		}
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			below = append(below, clipped(projectSlug(filepath.Join(dir, entry.Name()))))
		}
	}
	return func(project string) bool {
		isBelow := func(slug string) bool { return strings.HasPrefix(project, slug) }
		return slices.Contains(around, clipped(project)) || slices.ContainsFunc(below, isBelow)
	}
}

func isTranscript(entry fs.DirEntry) bool {
	return entry.Type().IsRegular() && filepath.Ext(entry.Name()) == ".jsonl"
}

// Actions lists the edits and commands of a session and of its subagents. If about holds any words, only the calls
// whose record has one of them are decoded, which is far quicker.
func (*Backend) Actions(transcript string, about ...string) []agent.Action {
	actions := readActions(transcript, about)
	subagents := subagentFolder(transcript)
	_ = filepath.WalkDir(subagents, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && isTranscript(entry) {
			actions = append(actions, readActions(path, about)...)
		}
		return nil
	})
	return actions
}

// recordReaders are shared, since making one takes far longer than reading a short transcript.
var recordReaders = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, agent.MaxRecord) }}

func readActions(path string, about []string) []agent.Action {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	log := actionLog{open: map[string]int{}}
	in, _ := recordReaders.Get().(*bufio.Reader)
	defer recordReaders.Put(in)
	in.Reset(file)
	for err == nil || errors.Is(err, bufio.ErrBufferFull) {
		var line []byte
		line, err = in.ReadSlice('\n')
		has := func(word string) bool { return bytes.Contains(line, []byte(word)) }
		switch {
		case len(log.open) > 0 && has(`"tool_use_id"`):
			log.takeResults(gjson.ParseBytes(line))
		case (len(about) == 0 || slices.ContainsFunc(about, has)) && has(`"tool_use"`):
			log.takeCalls(gjson.ParseBytes(line))
		}
	}
	return log.actions
}

type actionLog struct {
	actions []agent.Action
	open    map[string]int // a call's id → its index
}

func (l *actionLog) takeCalls(record gjson.Result) {
	for _, block := range record.Get("message.content").Array() {
		input := block.Get("input")
		a := agent.Action{Start: record.Get("timestamp").Time(), Dir: strings.Clone(record.Get("cwd").Str)}
		switch tool := block.Get("name").Str; {
		case tool == "Bash":
			a.Command = strings.Clone(input.Get("command").Str)
		case isEdit(tool):
			a.File = strings.Clone(cmp.Or(input.Get("file_path").Str, input.Get("notebook_path").Str))
			a.Text = strings.Clone(cmp.Or(input.Get("content").Str, input.Get("new_string").Str))
			if !filepath.IsAbs(a.File) {
				a.File = filepath.Join(a.Dir, a.File)
			}
		default:
			continue
		}
		l.open[strings.Clone(block.Get("id").Str)] = len(l.actions)
		l.actions = append(l.actions, a)
	}
}

func (l *actionLog) takeResults(record gjson.Result) {
	const keptOutput = 2 << 10
	for _, block := range record.Get("message.content").Array() {
		id := block.Get("tool_use_id").Str
		i, ok := l.open[id]
		if !ok {
			continue
		}
		delete(l.open, id)
		a, output := &l.actions[i], blockText(block.Get("content"))
		a.End, a.Failed = record.Get("timestamp").Time(), block.Get("is_error").Bool()
		a.Output = strings.Clone(output[max(len(output)-keptOutput, 0):])
	}
}
