// Package guess infers the next action and the title of free-form notes.
//
// What it returns is one safe line, and may be wrong: it is for showing to a person, and never for a prompt. Where it
// is in doubt about a next action, it returns none.
package guess
