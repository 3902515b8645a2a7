// Package script is the pretend model: it decides the next reply of a conversation.
//
// The stand-in CLI and the mock Messages API both ask it, so a scenario means the same against either. It keeps no
// state: a reply follows from the conversation and from files, so a restarted session carries on where it was.
//
// A marker SCENARIO:name or SCENARIO:name:arg picks the scenario. It stands in a user message, or in a Markdown file
// that the message names by absolute path, which is then read first. The last marker wins. With no marker, a session
// follows the script saved under its name, or else does a small job from its handoff.
package script
