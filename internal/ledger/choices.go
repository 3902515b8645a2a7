package ledger

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
)

const choicesVersion = 1

// Choices is what the user last chose in the dashboard's dialogs for one repository, and what a push has shown of
// it. Commands read only the latter.
type Choices struct {
	Version        int    `json:"version"`
	Repo           string `json:"repo"`            // the main checkout
	Agent          string `json:"agent,omitempty"` // whose model and mode these are; "" is the first one
	Model          string `json:"model,omitempty"`
	PermissionMode string `json:"permission_mode,omitempty"`
	Gate           string `json:"gate,omitempty"`
	ProtectedBase  string `json:"protected_base,omitempty"` // such as origin/main, once that has rejected a push
}

func (c Choices) header() (version int, key string) { return c.Version, c.Repo }

func (l Ledger) choicesPath(repo string) string {
	sum := sha256.Sum256([]byte(repo))
	return filepath.Join(string(l), "choices", fmt.Sprintf("%x.json", sum[:8]))
}

// Choices reads those of a repository. One for which nothing was chosen has none, and gives no error.
func (l Ledger) Choices(repo string) (Choices, error) {
	c, err := load[Choices](l.choicesPath(repo), repo, choicesVersion, "file of choices: delete it")
	if errors.Is(err, fs.ErrNotExist) {
		return Choices{}, nil
	}
	return c, err
}

// UpdateChoices changes those of a repository under a lock. A file that cannot be read is left as it is.
func (l Ledger) UpdateChoices(ctx context.Context, repo string, change func(*Choices)) error {
	unlock, err := l.Lock(ctx, "choices")
	if err != nil {
		return err
	}
	defer unlock()
	c, err := l.Choices(repo)
	if err != nil {
		return err
	}
	change(&c)
	c.Version, c.Repo = choicesVersion, repo
	return store(l, l.choicesPath(repo), c)
}
