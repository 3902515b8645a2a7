// Package github is a pretend GitHub with one repository, for the demo and the tests.
//
// Heads, conflicts and merges are real git in a bare repository, and the rest is one file that every process shares. It
// tells requests apart by their operation's name and reads no GraphQL. Its rules are our reading of GitHub's
// documentation, and no recording. A binary that is named gh acts as that program in front of it, and the end-to-end
// tests put it behind the real one.
package github
