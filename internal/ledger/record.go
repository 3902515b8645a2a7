package ledger

import (
	"time"

	"handoff-tui/internal/handoff"
)

// Version is the format of the records that this release writes.
const Version = 1

// Record is one launch. A plan has one too, and so has a session that others launched once we land its work.
type Record struct {
	Version int       `json:"version"`
	Key     string    `json:"key"`
	ID      string    `json:"id,omitempty"` // the session's; empty until the CLI has answered
	Name    string    `json:"name"`
	At      time.Time `json:"at"`
	Started bool      `json:"started,omitempty"` // the session was seen to start
	Foreign bool      `json:"foreign,omitempty"` // someone else launched it

	// MakingWorktree marks a launch that makes its own worktree and has not finished. If it was killed, the next
	// launch of the same handoff takes that worktree up.
	MakingWorktree bool `json:"making_worktree,omitempty"`

	Handoff        Source   `json:"handoff,omitzero"`
	FirstHandoff   string   `json:"first_handoff,omitempty"` // the file from which its chain began, if a hop launched it
	Hop            int      `json:"hop,omitempty"`
	Parent         string   `json:"parent,omitempty"`     // the handoff's author, or the session that was relaunched
	Supersedes     []string `json:"supersedes,omitempty"` // the sessions whose folder or branch it took over
	Relaunch       bool     `json:"relaunch,omitempty"`
	Backend        string   `json:"backend,omitempty"` // the kind of agent; "" is the first one
	Model          string   `json:"model,omitempty"`
	PermissionMode string   `json:"permission_mode,omitempty"`

	Location
	Progress Progress `json:"progress,omitzero"` // set for a successor that a hop has launched

	Plan     *Plan     `json:"plan,omitempty"`
	Member   *Member   `json:"agent,omitempty"`
	Landing  *Landing  `json:"landing,omitempty"`
	RedGate  *RedGate  `json:"red_gate,omitempty"`
	Conflict *Conflict `json:"conflict,omitempty"`

	PullRequest *PullRequest `json:"pull_request,omitempty"`

	TornDown bool `json:"torn_down,omitempty"` // we have removed its worktree and its branch
	Cleaned  bool `json:"cleaned,omitempty"`   // it has no row any more, and still counts in its chain
	Restored bool `json:"restored,omitempty"`  // the user has asked for its row back
}

// Source is the handoff that was launched. Its text lies beside the record.
type Source struct {
	Path       string         `json:"path"`
	Digest     string         `json:"digest"`
	Format     handoff.Format `json:"format"`
	Title      string         `json:"title"`
	NextAction string         `json:"next_action,omitempty"`
	Scope      handoff.Scope  `json:"scope,omitzero"`
}

// Location is where a successor works.
type Location struct {
	Dir          string   `json:"dir"`
	Repo         string   `json:"repo,omitempty"` // the main checkout
	Branch       string   `json:"branch,omitempty"`
	Start        string   `json:"start,omitempty"` // the launch commit
	MadeWorktree bool     `json:"made_worktree,omitempty"`
	MadeBranch   bool     `json:"made_branch,omitempty"`
	Inherited    bool     `json:"inherited,omitempty"` // a predecessor's commits came with the branch
	OutOfScope   []string `json:"strayed,omitempty"`   // files that a predecessor changed outside its own scope

	// Carried holds the user's uncommitted files that went along, by their path in the worktree. Each has its
	// files.Digest as it was copied, which is "" for a deletion.
	Carried map[string]string `json:"carried,omitempty"`

	// BySetup holds the files that setup commands changed and git could not ignore, each as git.Dir.Versions gives it.
	BySetup map[string]string `json:"by_setup,omitempty"`
}

// Progress is how a chain stood when one of its hops began.
type Progress struct {
	Files    string `json:"files,omitempty"`     // a digest of the worktree's files, committed or not
	IdleHops int    `json:"idle_hops,omitempty"` // how many hops running had changed none of them
}

// Landing is our own landing of a branch. It is written once the base has moved, and before anything is removed.
type Landing struct {
	At     time.Time `json:"at"`
	Base   string    `json:"base"`
	Tip    string    `json:"tip"`    // the branch before the rebase
	Commit string    `json:"commit"` // what the base moved to

	// Rebased says that Commit is Tip as we rebased it, and not a commit of others in which we found the work.
	Rebased bool `json:"rebased,omitempty"`
}

// RedGate is the latest gate that failed in a landing. It counts while the branch stands at Tip.
type RedGate struct {
	Tip     string `json:"tip"` // the branch before the rebase
	Command string `json:"command"`
	Output  string `json:"output,omitempty"` // its end. Tokens are masked here and in Command
}

// Conflict is one that a landing met and a trial merge does not show. It counts while the branch stands at Tip.
type Conflict struct {
	Tip   string   `json:"tip"`
	Files []string `json:"files"`
}

// PullRequest is what the user has agreed to for one pull request, and what we have done about it. Its state is
// observed.
type PullRequest struct {
	Number int      `json:"number"`
	Allow  []string `json:"allow,omitempty"` // files that may be out of scope

	Carried []string `json:"carried,omitempty"` // files from the user's checkout that it was shown to publish

	LocalCommits int `json:"local_commits,omitempty"` // how many unpushed commits of the local base it was shown to hold

	// Gates are the ones that were shown, with their tokens masked. They have passed at the commit Passed.
	Gates    []string `json:"gates,omitempty"`
	OwnGates bool     `json:"own_gates,omitempty"` // the user chose them, or none, in place of the base's
	Passed   string   `json:"passed,omitempty"`

	Auto         bool      `json:"auto,omitempty"`          // the supervisor follows it
	HandedBack   []string  `json:"handed_back,omitempty"`   // the commits whose failed checks the supervisor has sent
	Queued       string    `json:"queued,omitempty"`        // the commit that we last put in the merge queue
	HandedBackAt time.Time `json:"handed_back_at,omitzero"` // when it began to send the last of HandedBack
}

// Plan marks the record of a plan, whose place is the integration branch and whose text is the plan as approved.
type Plan struct {
	RunnerPID   int    `json:"runner_pid,omitempty"`
	RunnerStart string `json:"runner_start,omitempty"`
	Check       *Check `json:"check,omitempty"`

	// SupervisedIn is the agent's config folder, whose supervisor goes on with the plan once it has no runner.
	SupervisedIn string    `json:"supervised_in,omitempty"`
	Resumed      time.Time `json:"resumed,omitzero"`  // when the user last ran or continued it
	Failure      string    `json:"failure,omitempty"` // of the supervisor's last step
}

// Check is one run of a plan's whole-project check by the orchestrator.
type Check struct {
	Command string `json:"command"`
	Commit  string `json:"commit"`
	Agents  int    `json:"agents"` // how many had been joined
	Passed  bool   `json:"passed"`
	Output  string `json:"output,omitempty"`
}

// Member marks a successor as part of a plan.
type Member struct {
	Plan       string          `json:"plan"` // the plan's key
	ID         string          `json:"id"`
	Research   bool            `json:"research,omitempty"`
	FollowedUp time.Time       `json:"followed_up,omitzero"`
	Result     *handoff.Result `json:"result,omitempty"` // as accepted, with the files that git showed
	Joined     bool            `json:"joined,omitempty"` // its work is on the plan's branch
	Held       string          `json:"held,omitempty"`   // why its branch could not be joined, at HeldTip
	HeldTip    string          `json:"held_tip,omitempty"`
}

// SourceOf is what the ledger keeps of a handoff beside its text.
func SourceOf(h handoff.Handoff) Source {
	return Source{
		Path:       h.Path,
		Digest:     h.Digest,
		Format:     h.Format,
		Title:      h.Title,
		NextAction: h.NextAction,
		Scope:      h.Scope,
	}
}

// Follows reports whether the supervisor is to see a pull request of the record through. The record may be nil.
func (r *Record) Follows() bool {
	return r != nil && r.PullRequest != nil && r.PullRequest.Auto && r.Landing == nil && !r.TornDown
}

// Marker is in the prompt of the record's session and of no other: the end of the path of its copy of the handoff.
func (r *Record) Marker() string { return "/" + r.Key + ".md" }
