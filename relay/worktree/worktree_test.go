package worktree

import (
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"handoff-tui/internal/git"
)

const (
	copyEnv   = `echo 'copy = [".env"]' >.handoff-tui.toml; `
	addAll    = "git add -A; git status --porcelain"
	listFiles = "find . -name .git -prune -o ! -type d -print | LC_ALL=C sort"
)

func TestAnExtraIsIgnoredOnABranchFromBeforeItsRule(t *testing.T) {
	r := newRepo(t, "git tag old; echo .env >.gitignore; "+copyEnv+`save; echo 1 >.env
		mkdir -p ~/.config/git; echo '*.swp' >~/.config/git/ignore`)
	dir, notes := r.add("w", "old")
	r.expect(dir, "touch a.swp; cat .env; "+addAll+"; echo "+notes, "1")
}

func TestAnExtraStaysIgnoredAfterASwitchToAnOlderBranch(t *testing.T) {
	r := newRepo(t, `git tag old; printf '.env\ndeps/\n' >.gitignore; echo deps/ >.worktreeinclude; `+copyEnv+`save
		echo 1 >.env; mkdir deps; cd deps; seq 200 | xargs touch`)
	dir, _ := r.add("w", "HEAD")
	r.expect(dir, "git switch -qc older old; cat .env; ls deps/7; "+addAll, "1 deps/7")
	r.expect(r.top, "grep -c deps .git/info/exclude", "1")
	r.expect(dir, "mkdir -p ~/.config/git; echo '*.later' >~/.config/git/ignore; touch a.later; "+addAll, "")
}

func TestAWorktreesOwnRulesSurviveAMove(t *testing.T) {
	r := newRepo(t, copyEnv+"save; echo 1 >.env")
	dir, _ := r.add("w", "HEAD")
	r.expect(r.top, "git worktree move "+dir+" ~/moved; cd ~/moved; cat .env; "+addAll, "1")
	r.sh("git worktree move ~/moved " + dir)
	r.expect(r.top, `mv ~/proj ~/other; cd ~/other; git worktree repair .claude/worktrees/w >/dev/null 2>&1
		cd .claude/worktrees/w; cat .env; mkdir sub; cd sub; `+addAll, "1")
}

func TestAWorktreesOwnRulesHoldInAFolderWithAnOddName(t *testing.T) {
	r := newRepo(t, copyEnv+"save; echo 1 >.env")
	odd := filepath.Join(filepath.Dir(r.top), `my "odd" [re\po] #1`)
	r.sh("mv ~/proj '" + odd + "'")
	r.top = odd
	dir, _ := r.add("w", "HEAD")
	r.expect(odd, "git worktree move '"+dir+"' ~/moved; cd ~/moved; cat .env; "+addAll, "1")
}

func TestTheGlobalRulesAreKeptUpToDate(t *testing.T) {
	r := newRepo(t, copyEnv+"save; echo 1 >.env; echo '*.old' >~/rules; git config --global core.excludesFile ~/rules")
	dir, _ := r.add("w", "HEAD")
	r.sh("echo '*.later' >~/rules")
	here, _ := git.Locate(dir)
	if _, err := CopyAllowlist(t.Context(), here); err != nil {
		t.Fatal(err)
	}
	r.expect(dir, "touch a.old a.later; "+addAll, "A a.old")

	r.sh("echo '*.latest' >>~/rules")
	if err := here.FollowGlobalIgnores(); err != nil {
		t.Fatal(err)
	}
	r.expect(dir, "touch a.latest; "+addAll, "A a.old")
}

func TestIgnoringAnExtraHidesNothingElsewhere(t *testing.T) {
	r := newRepo(t, `echo 'copy = ["*.local"]' >.handoff-tui.toml; save
		echo 1 >':a [b].local'; mkdir .claude; echo 2 >.claude/settings.local.json`)
	before := r.sh("git status --porcelain -uall")
	dir, _ := r.add("w", "HEAD")
	r.expect(dir, "cat ./*.local .claude/settings.local.json; "+addAll, "1 2")
	r.expect(r.top, "git status --porcelain -uall", before)
	if err := r.worktree("w", "HEAD").Discard(t.Context()); err != nil {
		t.Fatal(err)
	}
	r.expect(r.top, "grep -c include .git/config || true", "0")
}

func TestAnExtraThatCannotBeIgnoredIsNotCopied(t *testing.T) {
	for name, branch := range map[string]string{"negated": "echo '!.env' >.gitignore", "tracked": "echo sample >.env"} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, "git switch -qc other; "+branch+"; save; git switch -q main; echo .env >.gitignore; "+
				copyEnv+"save; echo private >.env")
			dir, notes := r.add("w", "other")
			r.expect(dir, "grep -rl private . || true", "")
			if !strings.Contains(notes, ".env was not copied") {
				t.Errorf("the notes are %q", notes)
			}
		})
	}
}

func TestACarriedIgnoreFileExposesNoExtra(t *testing.T) {
	r := newRepo(t, copyEnv+"save; echo .env >.gitignore; echo 1 >.env")
	dir, _ := r.add("w", "HEAD", ".gitignore")
	r.expect(dir, "rm .gitignore; cat .env; "+addAll, "1")
}

// The files expected are those that Claude Code 2.1.358 copies for the same repository.
func TestWorktreeInclude(t *testing.T) {
	r := newRepo(t, `printf '.env*\nnode_modules/\nconf/\nlink\nbuild/\n' >.gitignore
		printf '.env*\n!.env.prod\nnotes.txt\nconf/\nlink\n*.key\nbuild/keep/a.txt\n' >.worktreeinclude; save
		mkdir -p sub node_modules/x conf/deep build/keep; ln -s .env link
		touch .env .env.prod sub/.env notes.txt node_modules/x/.env
		touch conf/deep/b conf/z.key build/x.key build/keep/a.txt`)
	dir, _ := r.add("w", "HEAD")
	r.expect(dir, listFiles, "./.env ./.gitignore ./.worktreeinclude ./a.txt ./build/keep/a.txt ./build/x.key "+
		"./conf/deep/b ./conf/z.key ./sub/.env")
}

func TestALinkedClaudeFolder(t *testing.T) {
	for name, link := range map[string]string{
		"untracked":        "git init -q ~/dots; mkdir ~/dots/c; ln -s ~/dots/c .claude",
		"tracked, inside":  "mkdir c; touch c/keep; ln -s c .claude; save",
		"tracked, outside": "mkdir ~/c; ln -s ~/c .claude; save",
	} {
		t.Run(name, func(t *testing.T) {
			r := newRepo(t, link+"; echo 1 >.claude/settings.local.json")
			const status = "git status --porcelain -uall; git -C .claude/ status --porcelain -uall 2>&1 || true"
			before := r.sh(status)
			dir, notes := r.add("w", "HEAD")
			r.expect(dir, "cat .claude/settings.local.json; "+addAll+"; echo "+notes, "1")
			r.expect(r.top, status, before)
		})
	}
}

const withSubmodules = `git init -q ~/leaf; git init -q ~/dep; allow='-c protocol.file.allow=always'
	(cd ~/leaf; echo leaf >f; save); (cd ~/dep; echo dep >f; git $allow submodule -q add ~/leaf leaf; save)
	git $allow submodule -q add ~/dep dep; git $allow submodule -q update --init --recursive; save; `

func TestSubmodulesComeFromTheUsersCheckout(t *testing.T) {
	r := newRepo(t, withSubmodules+`(cd dep; echo unpushed >f; save); echo 'copy = ["dep/.env"]' >.handoff-tui.toml
		save; echo 1 >dep/.env; rm -rf ~/dep ~/leaf`)
	dir, notes := r.add("w", "HEAD")
	r.expect(dir, "cat dep/f dep/leaf/f dep/.env; git status --porcelain; echo "+notes, "unpushed leaf 1")
	const remote = "git -C dep remote get-url origin; git -C dep rev-list HEAD --not --remotes"
	r.expect(dir, remote, r.sh(remote))
}

func TestSubmodulesComeFromTheirRemoteOrAreReported(t *testing.T) {
	r := newRepo(t, withSubmodules+"git submodule -q deinit --all")
	if _, notes := r.add("refused", "HEAD"); !strings.Contains(notes, "the submodule dep is empty") {
		t.Errorf("the notes are %q", notes)
	}
	r.sh("git config --global protocol.file.allow always")
	dir, _ := r.add("w", "HEAD")
	r.expect(dir, "cat dep/f dep/leaf/f", "dep leaf")
}

func TestAFailureNamesItsRepairAndLeavesNothing(t *testing.T) {
	const hook = `printf '#!/bin/sh\necho on stdout; echo on stderr >&2; exit 3' >.git/hooks/post-checkout
		chmod +x .git/hooks/post-checkout`
	const filter = `echo '* filter=x' >.gitattributes; save; git config filter.x.required true
		git config filter.x.smudge false`
	const fullDisk = `; git config filter.x.smudge 'echo No space left on device >&2; false'`
	for script, want := range map[string][]string{
		hook:              {"post-checkout hook failed", "on stdout", "on stderr"},
		filter:            {"repair the filter"},
		filter + fullDisk: {"free some disk space"},
		"touch .claude":   {"move away the file"},
		`echo 'copy = ["../x"]' >.handoff-tui.toml`: {"inside the repository"},
	} {
		r := newRepo(t, script)
		_, err := r.worktree("w", "HEAD").Add(t.Context())
		r.expectError(err, want...)
		r.expect(r.top, "git branch; git worktree list | wc -l; ls .claude/worktrees 2>/dev/null || true", "* main 1")
	}
}

func TestAFolderInTheWayIsLeftAlone(t *testing.T) {
	r := newRepo(t, "git worktree add -q --detach .claude/worktrees/w; echo mine >.claude/worktrees/w/f")
	_, err := r.worktree("w", "HEAD").Add(t.Context())
	r.expectError(err, "in the way")
	r.expect(r.top, "cat .claude/worktrees/w/f", "mine")
}

func TestManyAtOnce(t *testing.T) {
	r := newRepo(t, copyEnv+"save; echo 1 >.env")
	var group sync.WaitGroup
	var all []Worktree
	for i := range 8 {
		all = append(all, r.worktree(fmt.Sprint("w", i), "HEAD"))
	}
	for _, w := range all {
		group.Go(func() {
			if _, err := w.Add(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	for _, w := range all {
		r.expect(w.Dir, "cat .env; "+addAll, "1")
	}
}
