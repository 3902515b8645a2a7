package land

import (
	"errors"
	"testing"
)

func TestATemplateIsFilled(t *testing.T) {
	for template, want := range map[string]string{
		"":                                       "S\n\nC",
		"- [ ] Tested":                           "S\n\nC\n\n- [ ] Tested",
		"# 📝 Description\n\n# Risks":             "# 📝 Description\n\nS\n\nC\n\n# Risks",
		"**What?**\n\n**Changes**\n**Tests**":    "**What?**\n\nS\n\n**Changes**\n\nC\n\n**Tests**",
		"## Changes\n## Summary\n":               "## Changes\n\nC\n\n## Summary\n\nS",
		"## What changed\n\n## Breaking changes": "## What changed\n\nS\n\nC\n\n## Breaking changes",
	} {
		if got := fill(template, "S", "C"); got != want {
			t.Errorf("%q gives %q", template, got)
		}
	}
}

func TestWhichRejectionsMeanAProtectedBase(t *testing.T) {
	const gits = "\nTo /srv/protected.git\n ! [remote rejected] 4f2c -> protected (pre-receive hook declined)\n" +
		"error: failed to push some refs to '/srv/protected.git'"
	for said, want := range map[string]bool{
		"git: remote: error: GH006: Protected branch update failed for refs/heads/main.": true,
		"git: remote: - Changes must be made through a pull request.":                    true,
		"git: remote: GitLab: You are not allowed to push code to protected branches":    true,
		"git: ! [remote rejected] main -> main (protected branch hook declined)":         true,
		"git: remote: error: GH013: Repository rule violations\nremote: PUSH PROTECTION": false,
		"git: remote: the disk is full":                                                  false,
	} {
		if meansProtected(errors.New(said+gits)) != want {
			t.Errorf("%q is taken for %t", said, !want)
		}
	}
}
