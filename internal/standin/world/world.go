package world

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"handoff-tui/internal/proc"
	"handoff-tui/internal/standin"
	"handoff-tui/internal/standin/script"
)

// World is a scratch home in which sessions run without touching anything of the user's.
type World struct {
	Home      string
	ConfigDir string   // the CLI's config folder, logged in and trusting Repo
	Repo      string   // on branch main, with one commit, which is pushed
	Remote    string   // the bare repository that Repo calls origin
	Bin       string   // first on the PATH; it holds the claude link
	Env       proc.Env // the whole environment: nothing is inherited

	root string
}

const pretendKey = "not-a-key-only-for-scripted-sessions"

// tools are the programs of the machine that a world may use. Its claude is not among them.
const tools = `git git-receive-pack git-upload-pack tmux sh bash env true false test echo printf cat ls cp mv rm ln
	mkdir rmdir touch chmod sleep date head tail wc sort uniq cut tr tee sed awk grep find xargs diff cmp seq basename
	dirname readlink realpath mktemp stat id uname kill ps stty tty yes dd which less vi vim nano`

// MakeHome makes a home folder below root and returns an environment that reaches nothing outside it but common tools.
func MakeHome(root string) (proc.Env, error) {
	home := filepath.Join(root, "home")
	toolbox := filepath.Join(root, "tools")
	temp := filepath.Join(root, "tmp")
	const gitconfig = "[user]\n\tname = Dev\n\temail = dev@example.invalid\n[init]\n\tdefaultBranch = main\n" +
		"[maintenance]\n\tauto = false\n[gc]\n\tauto = 0\n"
	err := errors.Join(
		writeFile(filepath.Join(home, ".gitconfig"), gitconfig),
		os.Mkdir(toolbox, 0o755),
		os.Mkdir(temp, 0o700),
	)
	machine := proc.Env(os.Environ())
	for tool := range strings.FieldsSeq(tools) {
		if path := machine.Find(tool); path != "" {
			err = errors.Join(err, os.Symlink(path, filepath.Join(toolbox, tool)))
		}
	}
	return proc.Env{
		"HOME=" + home, "PATH=" + toolbox, "TMPDIR=" + temp, "TMUX_TMPDIR=" + temp, "SHELL=" + filepath.Join(toolbox, "bash"),
		"USER=dev", "LANG=C.UTF-8", "TERM=xterm-256color", "GIT_CONFIG_NOSYSTEM=1", standin.Marker,
		"CLAUDE_CONFIG_DIR=" + filepath.Join(home, ".claude"),
		"XDG_CONFIG_HOME=" + filepath.Join(home, ".config"), "XDG_CACHE_HOME=" + filepath.Join(home, ".cache"),
		"XDG_STATE_HOME=" + filepath.Join(home, ".local", "state"), "XDG_DATA_HOME=" + filepath.Join(home, ".local", "share"),
	}, err
}

// New makes a world below the folder parent, whose claude is a link to the binary cli and whose repository has
// the given name and files. The caller must close it.
func New(ctx context.Context, parent, cli, name string, files map[string]string) (*World, error) {
	parent, err := filepath.EvalSymlinks(parent)
	if err != nil {
		return nil, err
	}
	root, err := os.MkdirTemp(parent, "handoff-")
	if err != nil {
		return nil, err
	}
	env, err := MakeHome(root)
	w := &World{
		Home:      env.Get("HOME"),
		ConfigDir: env.Get("CLAUDE_CONFIG_DIR"),
		Bin:       filepath.Join(root, "bin"),
		root:      root,
	}
	w.Env = env.Without("PATH").With("PATH="+w.Bin+":"+env.Get("PATH"), "ANTHROPIC_API_KEY="+pretendKey)
	for _, dir := range []string{w.Bin, w.ConfigDir, script.File(w.Home, "")} {
		err = errors.Join(err, os.Mkdir(dir, 0o700))
	}
	err = errors.Join(err, w.WriteSettings("", false))
	if err = errors.Join(err, os.Symlink(cli, filepath.Join(w.Bin, standin.Name))); err == nil {
		w.Repo, w.Remote, err = w.AddRepo(ctx, name, files)
	}
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// AddRepo makes a trusted repository in the home folder, with the files committed on main and pushed to a new remote.
func (w *World) AddRepo(ctx context.Context, name string, files map[string]string) (repo, remote string, err error) {
	repo, remote = filepath.Join(w.Home, name), filepath.Join(w.Home, "remotes", name+".git")
	for path, text := range files {
		err = errors.Join(err, writeFile(filepath.Join(repo, path), text))
	}
	if err != nil {
		return "", "", err
	}
	const setUp = `git init -q --bare "$0" && git init -q && git add -A && git commit -qm "Start the project" &&
		git remote add origin "$0" && git push -qu origin main`
	if _, err := w.Output(ctx, repo, "sh", "-c", setUp, remote); err != nil {
		return "", "", err
	}
	return repo, remote, w.Trust(repo)
}

// WriteSettings replaces those of handoff-tui in one step. A world starts with no supervisor in the background, since
// one would outlive it.
func (w *World) WriteSettings(settings string, background bool) error {
	path := filepath.Join(w.Env.Get("XDG_CONFIG_HOME"), "handoff-tui", "config.toml")
	if !background {
		settings = "background = false\n" + settings
	}
	return errors.Join(writeFile(path+".new", settings), os.Rename(path+".new", path))
}

// Trust lets sessions start in a folder.
func (w *World) Trust(dir string) error { return standin.Trust(w.ConfigDir, dir, pretendKey) }

// Output runs a program from the world's PATH and returns its stdout, trimmed.
func (w *World) Output(ctx context.Context, dir, program string, args ...string) (string, error) {
	path := w.Env.Find(program)
	if path == "" {
		return "", fmt.Errorf("%s is not installed", program)
	}
	out, err := proc.Run(ctx, proc.Command{Path: path, Args: args, Dir: dir, Env: w.Env, Timeout: time.Minute})
	return strings.TrimSpace(string(out)), err
}

// Launch starts a background session and returns its id.
func (w *World) Launch(ctx context.Context, dir, name, prompt string, flags ...string) (string, error) {
	args := slices.Concat([]string{"--bg", "--name", name}, flags, []string{"--", prompt})
	out, err := w.Output(ctx, dir, standin.Name, args...)
	if err != nil {
		return "", err
	}
	var id string
	if _, err := fmt.Sscanf(out, "backgrounded · %8s", &id); err != nil {
		return "", fmt.Errorf("no session id in %q", out)
	}
	return id, nil
}

// Socket is the path of the daemon's control socket.
func (w *World) Socket() string { return standin.Socket(w.ConfigDir) }

// Kill ends the daemon, the workers and their tools at once, as a power cut would, and waits until they are gone.
func (w *World) Kill() error { return standin.KillAll(w.ConfigDir) }

// Close ends every process of the world, and removes its files and its sockets.
func (w *World) Close() error {
	killed := w.Kill()
	var err error
	// A git that a worker ran can still be writing for a moment.
	proc.Until(context.Background(), 3*time.Second, func() bool {
		err = errors.Join(os.RemoveAll(w.root), os.RemoveAll(filepath.Dir(w.Socket())))
		return err == nil
	})
	return errors.Join(killed, err)
}

func writeFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o644)
}
