// Package handoff finds and reads handoff files of every format.
//
// Reading never fails, blocks or changes anything: what is wrong with a file comes back as a refusal with its repair.
// Line endings, a byte order mark and the letter case of keys and headings make no difference. Titles, next actions
// and problems are safe to show; Text and Sections are the author's own and are not. A next action that package guess
// supplied is marked as Guessed.
package handoff
