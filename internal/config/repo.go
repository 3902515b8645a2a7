package config

import "path/filepath"

// RepoFile is the name of a repository's settings, in its root.
const RepoFile = ".handoff-tui.toml"

// Repo is a repository's settings.
type Repo struct {
	Base     string   `toml:"base"`
	Remote   string   `toml:"remote"`
	Gates    []string `toml:"gates"`
	Handoffs []string `toml:"handoffs"`
	Copy     []string `toml:"copy"`
	Setup    []string `toml:"setup"`
}

// LoadRepo reads the settings in a checkout's root. With an error it returns what it could read.
func LoadRepo(root string) (Repo, error) {
	var r Repo
	err := decodeFile(filepath.Join(root, RepoFile), &r)
	return r, err
}

// ParseRepo reads the settings from a text, such as the file as it is on the base.
func ParseRepo(text string) (Repo, error) {
	var r Repo
	err := decode(RepoFile, text, &r)
	return r, err
}
