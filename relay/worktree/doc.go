// Package worktree makes linked worktrees that are ready to work in.
//
// A new worktree gets its submodules and the ignored files that the repository wants in each one. Such a file is
// copied only where git ignores it, by a rule that outlasts a change of branch, and nothing that the user's checkout
// shows is hidden there. A worktree that cannot be made leaves nothing behind. Setup commands run only once the user
// has approved them.
package worktree
