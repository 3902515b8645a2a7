package land_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"handoff-tui/internal/agent"
	"handoff-tui/internal/git"
	"handoff-tui/internal/ledger"
	"handoff-tui/relay"
	"handoff-tui/relay/land"
	"handoff-tui/relay/worktree"
)

// carriedAndFinished is a successor that got an edit, a new file and a staged rename, and has committed them.
func (w *world) carriedAndFinished() successor {
	w.Commit(w.Repo, "edited.txt", "start\n")
	w.Commit(w.Repo, "old.txt", "moves\n")
	w.Git(w.Repo, "push", "-q")
	place := w.place("a")
	for _, dir := range []string{w.Repo, place.Dir} {
		w.Write(filepath.Join(dir, "edited.txt"), "half\n")
		w.Write(filepath.Join(dir, "new/[a].txt"), "half\n")
		w.Git(dir, "mv", "old.txt", "moved.txt")
	}
	place.Carried = worktree.Digests(w.Repo, []string{"edited.txt", "new/[a].txt", "old.txt", "moved.txt"})
	w.Write(filepath.Join(place.Dir, "edited.txt"), "whole\n")
	w.Git(place.Dir, "add", "-A")
	w.Git(place.Dir, "commit", "-qm", "Finish")
	return w.enter(ledger.Record{Location: place})
}

func TestUnchangedOriginalsGiveWayToTheLandedWork(t *testing.T) {
	w := newWorld(t)
	s := w.carriedAndFinished()
	w.Write("diary.md", "private\n")
	w.says(w.prepare(s.id, green).Steps, "your carried moved.txt, new/[a].txt, old.txt, committed unchanged")
	outcome := w.land(s.id, green)
	w.equal("the local base", w.tip(w.Repo, "HEAD"), outcome.Commit)
	w.equal("the status", w.Git(w.Repo, "status", "--porcelain"), "?? diary.md")
	w.holds(filepath.Join(w.Repo, "edited.txt"), "whole\n")
	kept := w.Git(w.Repo, "log", "--format=%H", "--grep=Originals", "--glob=refs/handoff-tui/recovery/"+s.id)
	w.equal("the kept original", w.Git(w.Repo, "show", kept+":edited.txt"), "half")
}

func TestAChangedOriginalStopsTheFastForwardAndAllStayAsTheyWere(t *testing.T) {
	for name, change := range map[string]func(*world){
		"edited since": func(w *world) { w.Write("edited.txt", "mine\n") },
		"staged otherwise": func(w *world) {
			w.Git(w.Repo, "add", w.Write("edited.txt", "mine\n"))
			w.Write("edited.txt", "half\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			s := w.carriedAndFinished()
			change(w)
			state := func() string { return w.state() + w.Git(w.Repo, "diff") + w.Git(w.Repo, "diff", "--cached") }
			before := state()
			_, err := w.try(s.id, land.Options{NoGate: true, NoPush: true})
			w.fails(err, "in the way", "edited.txt")
			w.equal("the checkout", state(), before)
			w.holds(filepath.Join(w.Repo, "new/[a].txt"), "half\n")
		})
	}
}

func TestWhatOnlySetupChangedLandsOnlyIfAllowed(t *testing.T) {
	w := newWorld(t)
	ctx := context.Background()
	w.Commit(w.Repo, "lock.txt", "start\n")
	w.Commit(w.Repo, "deps.txt", "start\n")
	w.Commit(w.Repo, ".handoff-tui.toml", `setup = ["echo setup | tee lock.txt deps.txt"]`)
	w.Git(w.Repo, "push", "-q")
	place := w.place("a")
	repo, _ := git.Locate(w.Repo)
	refs, err := git.ReadRefs(ctx, repo, git.Target{})
	w.must(err)
	setup, err := worktree.ReadSetup(ctx, w.cfg, repo, refs)
	w.must(err)
	w.must(setup.Approve())
	left, err := setup.Run(ctx, place.Dir, nil)
	w.must(err)
	place.BySetup = left.Versions
	s := w.enter(ledger.Record{Location: place})
	w.Write(filepath.Join(s.dir, "deps.txt"), "setup\nwork\n")
	w.Git(s.dir, "commit", "-qam", "Work")
	w.must(os.RemoveAll(s.dir))

	_, err = w.try(s.id, land.Options{NoGate: true})
	w.fails(err, "as the repository's setup left it: lock.txt", "--allow")
	outcome := w.land(s.id, land.Options{NoGate: true, Allow: []string{"lock.txt"}})
	w.equal("the remote's base", w.tip(w.Remote, "main"), outcome.Commit)
}

func TestAWaitingHandoffInASubfolderOutlivesItsWorktree(t *testing.T) {
	w := newWorld(t)
	s := w.finished("a")
	w.Commit(s.dir, "pkg/web/.gitignore", "HANDOFF.md\n.ai/\n")
	names := []string{"pkg/web/HANDOFF.md", "pkg/web/.ai/handoff/next.md"}
	for _, name := range names {
		w.Write(filepath.Join(s.dir, name), "Go on with "+name)
	}
	w.land(s.id, green)
	for _, name := range names {
		w.holds(filepath.Join(w.Repo, name), "Go on with "+name)
	}
}

func TestCarriedFilesThatALandingWouldPublishAreNamed(t *testing.T) {
	w := newWorld(t)
	s := w.carriedAndFinished()
	w.says([]string{w.row(s.id).Reason}, "3 carried files")
	w.says(w.prepare(s.id, green).Brief().Warnings, "your carried moved.txt, new/[a].txt, old.txt")
	w.Git(s.dir, "rm", "-qr", "new")
	w.Git(s.dir, "commit", "-qm", "Leave it to the history")
	w.must(os.RemoveAll(s.dir))
	w.says(w.prepare(s.id, green).Steps, "your carried moved.txt, new/[a].txt, old.txt, committed unchanged")
}

func TestTheSupervisorPublishesNoCarriedFileUnseen(t *testing.T) {
	w := onGitHub(t)
	place := w.place("fix")
	w.Commit(place.Dir, "fix.txt", "fix\n")
	w.Write(filepath.Join(place.Dir, "notes.md"), "private\n")
	place.Carried = worktree.Digests(place.Dir, []string{"notes.md"})
	s := w.enter(ledger.Record{Location: place})
	w.land(s.id, followed)
	w.Commit(s.dir, "notes.md", "private\n")
	_, _, err := land.Advance(context.Background(), w.cfg, s.id)
	w.fails(err, "your carried notes.md")
	w.land(s.id, byPull)
	w.approve()
	_, _, err = land.Advance(context.Background(), w.cfg, s.id)
	w.must(err)
	w.tornDown(s)
}

func TestNoCarriedFileIsPushedForASandboxedSuccessor(t *testing.T) {
	for name, commit := range map[string]func(w *world, dir string){
		"removed by a later commit": func(w *world, dir string) {
			w.Commit(dir, "notes.md", "private\n")
			w.Git(dir, "rm", "-q", "notes.md")
			w.Git(dir, "commit", "-qm", "Remove the notes")
		},
		"swept into a merge, and edited since": func(w *world, dir string) {
			w.Commit(w.Repo, "later.txt", "later\n")
			w.Git(dir, "merge", "-q", "--no-commit", "main")
			w.Git(dir, "add", "-A")
			w.Git(dir, "commit", "-qm", "Merge the base")
			w.Write(filepath.Join(dir, "notes.md"), "edited\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.AddCodex()
			w.Write("notes.md", "private\n")
			options := relay.LaunchOptions{Task: new("CODEX:text"), Agent: "codex", Carry: []string{"notes.md"}}
			started, err := relay.PrepareLaunch(t.Context(), w.cfg, options).Run(t.Context(), nil)
			w.must(err)
			w.Until("its turn is over", func() bool { return w.row(started.ID).Phase == agent.Done })
			place := w.row(started.ID).Record.Location
			w.Commit(place.Dir, "fix.txt", "fix\n")
			work := w.tip(place.Dir, "HEAD")
			_, err = land.PushFor(t.Context(), w.cfg, started.ID)
			w.must(err)

			commit(w, place.Dir)
			_, err = land.PushFor(t.Context(), w.cfg, started.ID)
			w.fails(err, "your carried notes.md")
			w.equal("the remote's branch", w.tip(w.Remote, place.Branch), work)
		})
	}
}
