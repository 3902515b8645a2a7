package forge

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"handoff-tui/internal/git"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/refusal"
)

const publicHost = "github.com"

// repository names a repository on a GitHub host.
type repository struct{ host, owner, name string }

// Locate finds the forge of a repository from the addresses of its remotes, or from GH_REPO. It gives nil for one that
// is not on GitHub. It starts no process and asks no host.
func Locate(env proc.Env, refs git.Refs) (Forge, error) {
	base, onGitHub := firstOnGitHub(env, refs.Addresses)
	pushed, pushesToGitHub := firstOnGitHub(env, refs.PushAddresses)
	named := env.Get("GH_REPO")
	if named != "" && refs.Remote != "" {
		remote := base
		if base, onGitHub = parseName(named, cmp.Or(env.Get("GH_HOST"), remote.host, publicHost)); !onGitHub {
			return nil, refusal.New("GH_REPO names no repository", "set it to OWNER/NAME or HOST/OWNER/NAME, or unset it")
		}
		// With one remote, GH_REPO names either what that is a fork of, or what it really is.
		if pushed == remote && !strings.EqualFold(pushed.name, base.name) {
			pushed = base
		}
	}
	if !onGitHub {
		return nil, nil
	}
	g := &gitHub{repository: base, env: env}
	if pushesToGitHub && !strings.EqualFold(pushed.owner, base.owner) {
		g.forkOwner = pushed.owner
	}
	return g, nil
}

// parseName reads a repository's name in the forms that gh takes.
func parseName(name, usualHost string) (repository, bool) {
	if address, ok := git.ParseAddress(name); ok {
		return repositoryAt(address.Host, address.Path)
	}
	if host, rest, _ := strings.Cut(name, "/"); strings.Contains(rest, "/") {
		return repositoryAt(host, rest)
	}
	return repositoryAt(usualHost, name)
}

func repositoryAt(host, ownerAndName string) (repository, bool) {
	owner, name, _ := strings.Cut(strings.TrimSuffix(ownerAndName, ".git"), "/")
	r := repository{host: canonicalHost(host), owner: owner, name: name}
	if !isPlain(r.host) || !isPlain(owner) || !isPlain(name) {
		return repository{}, false
	}
	return r, true
}

// isPlain reports whether a name can stand as it is in a path of the API.
func isPlain(name string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	return strings.Trim(name, ".") != "" && strings.Trim(name, letters) == ""
}

func canonicalHost(host string) string {
	host, _, _ = strings.Cut(strings.ToLower(host), ":")
	if host == "www."+publicHost || host == "ssh."+publicHost {
		return publicHost
	}
	return host
}

func firstOnGitHub(env proc.Env, addresses []git.Address) (repository, bool) {
	for _, a := range addresses {
		host := a.Host
		if a.SSH && !isGitHub(env, host) {
			host = sshHostName(env, host)
		}
		if r, ok := repositoryAt(host, a.Path); ok && isGitHub(env, host) {
			return r, true
		}
	}
	return repository{}, false
}

// isGitHub takes a host for GitHub Enterprise only if the user has told gh of it. To find out by asking would send
// GH_ENTERPRISE_TOKEN to whatever host a remote names.
func isGitHub(env proc.Env, host string) bool {
	host = canonicalHost(host)
	if host == publicHost || strings.HasSuffix(host, ".ghe.com") || host == canonicalHost(env.Get("GH_HOST")) {
		return true
	}
	hosts, _ := os.ReadFile(hostsFile(env))
	for line := range strings.Lines(string(hosts)) {
		if canonicalHost(strings.NewReplacer(`"`, "", "'", "", "\ufeff", "").Replace(line)) == host {
			return true
		}
	}
	return false
}

// hostsFile lists the hosts to which gh is logged in, each as a key of YAML at the start of a line.
func hostsFile(env proc.Env) string {
	configs := cmp.Or(env.Get("XDG_CONFIG_HOME"), filepath.Join(env.Get("HOME"), ".config"))
	return filepath.Join(cmp.Or(env.Get("GH_CONFIG_DIR"), filepath.Join(configs, "gh")), "hosts.yml")
}

// sshHostName resolves an alias of ~/.ssh/config, such as people with two accounts have. `ssh -G` would know more, at
// the price of a process for each repository that is not on GitHub.
func sshHostName(env proc.Env, alias string) string {
	config, _ := os.ReadFile(filepath.Join(env.Get("HOME"), ".ssh", "config"))
	fits := func(pattern string) bool {
		matched, _ := path.Match(pattern, alias)
		return matched
	}
	applies := false
	for line := range strings.Lines(strings.ToLower(string(config))) {
		words := strings.Fields(strings.NewReplacer("=", " ", `"`, "").Replace(line))
		switch {
		case len(words) < 2:
		case words[0] == "host" || words[0] == "match":
			applies = words[0] == "host" && slices.ContainsFunc(words[1:], fits)
		case words[0] == "hostname" && applies:
			return words[1]
		}
	}
	return alias
}
