package relay

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"handoff-tui/internal/config"
	"handoff-tui/internal/files"
	"handoff-tui/internal/patch"
	"handoff-tui/internal/refusal"
	"handoff-tui/monitor"
)

// Editor is the user's editor on a file.
func Editor(cfg config.Config, path string) *exec.Cmd { return editorWith(cfg, cfg.Absolute(path)) }

// WorktreeEditor is the user's editor on the folder in which a row works.
func WorktreeEditor(cfg config.Config, r *monitor.Row) (*exec.Cmd, error) {
	if cfg.ReadOnly {
		return nil, ErrReadOnly
	}
	if why := r.Can(monitor.Open); why != nil {
		return nil, why
	}
	dir := cmp.Or(r.Workspace.Worktree(), r.Workspace.Dir)
	cmd := Editor(cfg, dir)
	cmd.Dir = dir
	return cmd, nil
}

// LineEditor is the user's editor at a line of a row's diff, or with no line at the start of the file. Once the
// worktree is gone, the file is that of the main checkout.
func LineEditor(cfg config.Config, r *monitor.Row, f *patch.File, l *patch.Line) (*exec.Cmd, error) {
	const longestRead = 16 << 20
	if cfg.ReadOnly {
		return nil, ErrReadOnly
	}
	dir := cmp.Or(r.Workspace.Worktree(), r.Workspace.Checkout.Main())
	path := filepath.Join(dir, f.Path)
	if !files.Exists(path) {
		return nil, refusal.New(f.Path+" is not in "+dir, "read it in the diff")
	}
	number := 1
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && l != nil {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		content, _ := io.ReadAll(io.LimitReader(file, longestRead)) // what was read is enough to guess from
		number = f.NumberIn(string(content), l)
	}
	cmd := editorWith(cfg, lineArguments(editorCommand(cfg), path, number)...)
	cmd.Dir = dir
	return cmd, nil
}

func editorCommand(cfg config.Config) string {
	return cmp.Or(cfg.Env.Get("VISUAL"), cfg.Env.Get("EDITOR"), "vi")
}

// editorWith gives the arguments to the shell as arguments, never as a part of its script.
func editorWith(cfg config.Config, args ...string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", append([]string{"-c", editorCommand(cfg) + ` "$@"`, "editor"}, args...)...)
	cmd.Env = cfg.Env
	slog.Debug("editor", "command", editorCommand(cfg), "arguments", strings.Join(args, " "))
	return cmd
}

// lineArguments open a file at a line. The path is absolute, so no editor takes it for an option or a command.
func lineArguments(command, path string, line int) []string {
	for word := range strings.FieldsSeq(command) {
		name := strings.ToLower(filepath.Base(strings.Trim(word, `"'`)))
		switch strings.TrimSuffix(name, filepath.Ext(name)) {
		case "code", "code-insiders", "code-oss", "codium", "vscodium", "cursor", "windsurf", "positron":
			return []string{"--goto", fmt.Sprint(path, ":", line)}
		case "subl", "sublime_text", "zed", "zeditor", "hx", "helix", "pulsar":
			return []string{fmt.Sprint(path, ":", line)}
		case "idea", "goland", "pycharm", "webstorm", "phpstorm", "rubymine", "clion", "rider", "rustrover",
			"kate", "kwrite", "mate":
			return []string{"--line", strconv.Itoa(line), path}
		case "open", "xdg-open", "notepad", "ed":
			return []string{path}
		}
	}
	// As vi, Vim, Neovim, Emacs, nano, micro, Kakoune, gedit and most others take it.
	return []string{fmt.Sprint("+", line), path}
}
