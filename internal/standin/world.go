package standin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"handoff-tui/internal/proc"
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
const tools = `git git-receive-pack git-upload-pack tmux sh bash env true false test echo printf cat ls cp mv rm ln mkdir rmdir
	touch chmod sleep date head tail wc sort uniq cut tr tee sed awk grep find xargs diff cmp seq basename dirname readlink
	realpath mktemp stat id uname kill ps stty tty yes dd which less vi vim nano`

// Furnish makes a home folder below root and returns an environment that reaches nothing outside it but common tools.
func Furnish(root string) (proc.Env, error) {
	home, toolbox, temp := filepath.Join(root, "home"), filepath.Join(root, "tools"), filepath.Join(root, "tmp")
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
		"USER=dev", "LANG=C.UTF-8", "TERM=xterm-256color", "GIT_CONFIG_NOSYSTEM=1",
		"CLAUDE_CONFIG_DIR=" + filepath.Join(home, ".claude"),
		"XDG_CONFIG_HOME=" + filepath.Join(home, ".config"), "XDG_CACHE_HOME=" + filepath.Join(home, ".cache"),
		"XDG_STATE_HOME=" + filepath.Join(home, ".local", "state"), "XDG_DATA_HOME=" + filepath.Join(home, ".local", "share"),
	}, err
}

// NewWorld makes a world below the folder parent, whose claude is a link to the binary cli and whose repository has
// the given name and files. The caller must close it.
func NewWorld(ctx context.Context, parent, cli, name string, files map[string]string) (*World, error) {
	parent, err := filepath.EvalSymlinks(parent)
	if err != nil {
		return nil, err
	}
	root, err := os.MkdirTemp(parent, "handoff-")
	if err != nil {
		return nil, err
	}
	env, err := Furnish(root)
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
	if err = errors.Join(err, os.Symlink(cli, filepath.Join(w.Bin, Name))); err == nil {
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

// Trust lets sessions start in a folder.
func (w *World) Trust(dir string) error {
	h := home(w.ConfigDir)
	a := h.account()
	if a.Projects == nil {
		a.Projects = map[string]project{}
	}
	a.Onboarded, a.Keys.Approved, a.Projects[dir] = true, []string{keyTail(pretendKey)}, project{Trusted: true}
	return save(h.path(".claude.json"), a)
}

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
	out, err := w.Output(ctx, dir, Name, append(append([]string{"--bg", "--name", name}, flags...), "--", prompt)...)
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
func (w *World) Socket() string { return home(w.ConfigDir).socket() }

// DaemonPID is the pid of the live daemon, or 0.
func (w *World) DaemonPID() int {
	if daemon := home(w.ConfigDir).daemon(); daemon.alive() {
		return daemon.PID
	}
	return 0
}

// WorkerPID is the pid of a session's live process, or 0.
func (w *World) WorkerPID(id string) int { return home(w.ConfigDir).sessions()[id].PID }

// Kill ends the daemon, the workers and their tools at once, as a power cut would, and waits until they are gone.
func (w *World) Kill() error {
	h := home(w.ConfigDir)
	// A process may start another just before it dies, so this goes on until a pass finds none.
	gone := proc.Until(context.Background(), 10*time.Second, func() bool {
		all := append([]process{h.daemon()}, loadLines[process](h.runtime(startedFile))...)
		for _, worker := range h.roster() {
			all = append(all, worker.process, process{worker.ReplPID, worker.ReplStart})
		}
		none := true
		for _, p := range all {
			// Tests write files that name their own process as a daemon or a worker.
			if p.alive() && p.PID != os.Getpid() && p.PID != os.Getppid() && p.PID != 1 {
				none = false
				p.kill()
			}
		}
		return none
	})
	if !gone {
		return errors.New("a process of the scratch world would not end")
	}
	return nil
}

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

// Archive writes the files of a session that finished in dir, without running it.
func (w *World) Archive(dir, branch, name string) error {
	h := home(w.ConfigDir)
	j := newJob(dir, options{name: name, prompt: "Finish " + name + ".", flags: []string{"--name", name}})
	j.Transcript = h.transcript(dir, j.SessionID)
	if err := errors.Join(
		os.MkdirAll(h.path("jobs", j.ID), 0o700),
		os.MkdirAll(filepath.Dir(j.Transcript), 0o700),
	); err != nil {
		return err
	}
	t := thread{path: j.Transcript, sessionID: j.SessionID, dir: dir, branch: branch, model: modelID("")}
	usage, closing := script.Conversation{}.Usage(), "Everything is in place.\n\nresult: "+name+" is finished"
	t.prompt(opening{Text: j.Intent, Origin: "human"})
	t.result(
		t.reply(script.Reply{Call: script.Bash("git status --short", "Check the working tree")}, usage),
		outcome{text: "(Bash completed with no output)"},
	)
	t.reply(script.Reply{Text: closing}, usage)
	t.add(record{Type: "system", Subtype: "turn_duration", DurationMs: 1})
	j.conclude(closing)
	return h.saveJob(j)
}
