package forge

import (
	"os"
	"path/filepath"
	"testing"

	"handoff-tui/internal/git"
	"handoff-tui/internal/proc"
	"handoff-tui/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m, nil) }

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

func refsOf(base, push string) git.Refs {
	refs := git.Refs{Remote: "origin"}
	if a, ok := git.ParseAddress(base); ok {
		refs.Addresses, refs.PushAddresses = []git.Address{a}, []git.Address{a}
	}
	if a, ok := git.ParseAddress(push); ok {
		refs.PushAddresses = []git.Address{a}
	}
	return refs
}

func located(env proc.Env, refs git.Refs) string {
	f, err := Locate(env, refs)
	switch {
	case err != nil:
		return "an error"
	case f == nil:
		return ""
	case f.(*gitHub).forkOwner != "":
		return f.Name() + " from " + f.(*gitHub).forkOwner
	}
	return f.Name()
}

func TestARepositoryIsFoundFromItsAddress(t *testing.T) {
	home := t.TempDir()
	write(t, home+"/.config/gh/hosts.yml", "\ufeffgit.corp.example:\r\n    user: gitlab.example\r\n    other.example:\r\n")
	write(t, home+"/.ssh/config", "Host lab\n  HostName gitlab.example\nHost x work-*\n\tHostname = GitHub.com\n")
	const public = "github.com/acme/shop"
	for _, c := range []struct{ remote, push, variable, want string }{
		{remote: "https://github.com/acme/shop", want: public},
		{remote: "https://me:p%ss@w@GitHub.com:443/acme/shop.git/", want: public},
		{remote: "git@github.com:acme/shop.git", want: public},
		{remote: "github.com:/acme/shop", want: public},
		{remote: "ssh://git@ssh.github.com:443/acme/shop.git", want: public},
		{remote: "git://www.github.com/acme/shop.git", want: public},
		{remote: "git@work-hub:acme/shop.git", want: public},
		{remote: "ssh://git@git.corp.example:2222/acme/shop.git", want: "git.corp.example/acme/shop"},
		{remote: "https://acme.ghe.com/acme/shop", want: "acme.ghe.com/acme/shop"},
		{remote: "https://hub.example/acme/shop", variable: "GH_HOST=hub.example", want: "hub.example/acme/shop"},
		{remote: "https://github.com/acme/shop", push: "git@github.com:dev/shop", want: public + " from dev"},

		{remote: "https://github.corp.example/acme/shop", variable: "GH_ENTERPRISE_TOKEN=made-up"},
		{remote: "https://github.com.evil.example/acme/shop"},
		{remote: "https://github.com@evil.example/acme/shop"},
		{remote: "https://evil.example/github.com/acme/shop"},
		{remote: "https://gitlab.example/acme/shop"},
		{remote: "https://other.example/acme/shop"},
		{remote: "https://work-hub/acme/shop"},
		{remote: "git@lab:acme/shop.git"},
		{remote: "https://github.com/acme/../shop"},
		{remote: "/srv/github.com:acme/shop"},
		{remote: "file://github.com/acme/shop"},

		{remote: "/srv/shop.git", variable: "GH_REPO=acme/shop", want: public},
		{remote: "/srv/shop.git", variable: "GH_REPO=hub.example/acme/shop", want: "hub.example/acme/shop"},
		{remote: "/srv/shop.git", variable: "GH_REPO=https://github.com/acme/shop.git", want: public},
		{remote: "https://gitlab.example/acme/shop", variable: "GH_REPO=acme/shop", want: public},
		{remote: "https://github.com/old/name", variable: "GH_REPO=acme/shop", want: public},
		{remote: "https://github.com/dev/shop", variable: "GH_REPO=acme/shop", want: public + " from dev"},
		{remote: "https://github.com/acme/shop", variable: "GH_REPO=shop", want: "an error"},
	} {
		if got := located(proc.Env{"HOME=" + home, c.variable}, refsOf(c.remote, c.push)); got != c.want {
			t.Errorf("%+v gives %q", c, got)
		}
	}
}

func TestInsteadOfIsReadBothWaysAndNoPasswordIsKept(t *testing.T) {
	bed := testbed.New(t)
	checkout, _ := git.Locate(bed.Repo)
	bed.Git(bed.Repo, "config", "url.https://elsewhere.example/.insteadOf", "h")
	bed.Git(bed.Repo, "config", "url.https://me:made-up@github.com/.insteadOf", "hub:")
	bed.Git(bed.Repo, "config", "url./srv/mirror/.insteadOf", "git@github.com:")
	for _, remote := range []string{"hub:acme/shop", "git@github.com:acme/shop.git"} {
		bed.Git(bed.Repo, "config", "remote.origin.url", remote)
		refs, err := git.ReadRefs(t.Context(), checkout, git.Target{})
		if got := located(bed.Env, refs); err != nil || got != "github.com/acme/shop" {
			t.Errorf("%s gives %q, %v", remote, got, err)
		}
		if a := refs.Addresses[0]; a.Host != "github.com" || a.Path != "acme/shop" {
			t.Errorf("%s is kept as %+v", remote, a)
		}
	}
}
