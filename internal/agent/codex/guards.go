package codex

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/BurntSushi/toml"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/files"
	"handoff-tui/internal/git"
	"handoff-tui/internal/refusal"
)

const trusted = "trusted"

// userConfig is the part of Codex's config.toml that is decoded.
type userConfig struct {
	Projects map[string]struct {
		TrustLevel string `toml:"trust_level"`
	}
	CompactLimit int `toml:"model_auto_compact_token_limit"`
	Sandbox      struct {
		WritableRoots []string `toml:"writable_roots"`
	} `toml:"sandbox_workspace_write"`
}

func (h Home) config() (userConfig, error) {
	var c userConfig
	if _, err := toml.DecodeFile(h.Path("config.toml"), &c); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return c, err
	}
	return c, nil
}

// Refusal keeps a launch out of a folder that Codex does not trust. There it could change nothing, and to ask for more
// would silently mark the repository as trusted.
func (b *Backend) Refusal(l agent.Launch) *refusal.Refusal {
	if _, why := parseMode(l.PermissionMode); why != nil {
		return why
	}
	c, err := b.home.config()
	if err != nil {
		return refusal.New(b.home.Path("config.toml")+" cannot be read ("+err.Error()+")", "correct it")
	}
	switch folder, level := c.trustOf(l); level {
	case trusted:
		return nil
	case "":
		return refusal.New(folder+" is not trusted by Codex", "run `codex` in "+folder+" once, and accept the trust prompt")
	default:
		return refusal.New(folder+" is marked as not trusted in "+b.home.Path("config.toml"),
			`set its trust_level to "trusted" there, or launch with another agent`)
	}
}

// trustOf gives the nearest entry that speaks for a launch. Without one, it gives the folder that should have it.
func (c userConfig) trustOf(l agent.Launch) (folder, level string) {
	folders := []string{l.Dir, files.Resolve(l.Dir)}
	switch {
	case l.Repo.Common == "":
	case needsOwnTrust(l):
		folders = append(folders, l.Repo.Top, l.Repo.Main())
		for _, worktree := range l.Repo.Worktrees() {
			if c.Projects[worktree].TrustLevel == trusted {
				folders = append(folders, worktree)
			}
		}
		folders = append(folders, cmp.Or(l.Repo.Top, l.Repo.Main()))
	case l.NewWorktree:
		folders = append(folders, l.Repo.Main())
	default:
		folders = append(folders, l.Repo.Top, l.Repo.Main())
	}
	for _, folder = range folders {
		if level = c.Projects[folder].TrustLevel; level != "" {
			break
		}
	}
	return folder, level
}

// needsOwnTrust reports whether a launch is in a worktree that Codex cannot trace to its repository, as it can with a
// plain .git folder. The trust that the user has given the repository, or any worktree of it, is then passed to that
// one thread, which leaves the config as it is.
func needsOwnTrust(l agent.Launch) bool {
	return (l.NewWorktree || l.Repo.Linked()) && filepath.Base(l.Repo.Common) != ".git"
}

func trustEntry(dir string) object { return object{files.Resolve(dir): object{"trust_level": trusted}} }

// configToLoad passes that trust again to a thread of ours, which would otherwise come back read-only. It is nil for
// any other thread.
func (b *Backend) configToLoad(id string) object {
	stored := b.notes.get(id)
	l := agent.Launch{Dir: stored.Dir}
	l.Repo, _ = git.Locate(l.Dir)
	if stored.Marker == "" || !needsOwnTrust(l) || b.Refusal(l) != nil {
		return nil
	}
	return object{"projects": trustEntry(l.Dir)}
}

// commitFolders are the four folders outside a linked worktree that a commit writes to, or nil if the launch does not
// open them. The folder of the branch's ref has to be its own, or other branches would become writable.
func (b *Backend) commitFolders(l agent.Launch) []string {
	inWorktree := l.NewWorktree || l.Repo.Linked()
	if !b.opensCommits(l) || !inWorktree || !strings.HasSuffix(l.Branch, agent.OwnBranch) {
		return nil
	}
	common, refs := l.Repo.Common, path.Dir("refs/heads/"+l.Branch)
	metadata := l.Repo.GitDir
	if l.NewWorktree {
		metadata = filepath.Join(common, "worktrees", filepath.Base(l.Dir))
	}
	return []string{
		metadata, filepath.Join(common, "objects"), filepath.Join(common, refs), filepath.Join(common, "logs", refs),
	}
}

func (b *Backend) opensCommits(l agent.Launch) bool {
	m, _ := parseMode(l.PermissionMode)
	sandboxed := m.sandbox == "" || m.sandbox == workspaceWrite
	return b.settings.Commits && sandboxed && !l.NoEditing && l.Repo.Common != ""
}

// Warning says which of Codex's guards the setting codex_commits loosens, or why it cannot.
func (b *Backend) Warning(l agent.Launch) *refusal.Refusal {
	switch folders := b.commitFolders(l); {
	case folders != nil:
		return refusal.New("codex_commits is on, so its sandbox may also write to "+strings.Join(folders, ", "),
			"turn that off to approve each commit")
	case b.opensCommits(l):
		return refusal.New("codex_commits has no effect, since "+cmp.Or(l.Branch, "its checkout")+
			" has no folder of refs to itself, so each commit asks for approval",
			"launch in a worktree on a branch named NAME"+agent.OwnBranch)
	}
	return nil
}
