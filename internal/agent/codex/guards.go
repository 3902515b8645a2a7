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
	"handoff-tui/internal/refusal"
)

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
	// The first of these that has an entry decides. Only a plain .git extends its trust to linked worktrees.
	folders := []string{l.Dir, files.Resolve(l.Dir)}
	if !l.NewWorktree && l.Repo.Top != "" {
		folders = append(folders, l.Repo.Top)
	}
	inherits := filepath.Base(l.Repo.Common) == ".git"
	if inherits {
		folders = append(folders, filepath.Dir(l.Repo.Common))
	}
	root := folders[len(folders)-1]
	for _, folder := range folders {
		if level := c.Projects[folder].TrustLevel; level == "trusted" {
			return nil
		} else if level != "" {
			return refusal.New(folder+" is marked as not trusted in "+b.home.Path("config.toml"),
				`set its trust_level to "trusted" there, or launch with another agent`)
		}
	}
	if l.NewWorktree && !inherits {
		return refusal.New("new worktrees of "+l.Repo.Common+" are not trusted by Codex, since it is no .git folder",
			"make a worktree, run `codex` in it once to trust it, and launch there with --cwd")
	}
	return refusal.New(root+" is not trusted by Codex", "run `codex` in "+root+" once, and accept the trust prompt")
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
