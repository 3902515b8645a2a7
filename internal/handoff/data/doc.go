// Package data reads handoffs that are JSON or YAML into one kind of tree.
//
// A code fence round the text, comments, and trailing commas in JSON change nothing. YAML that does not parse is read
// key by key, so that one bad line costs no other. Whatever does not parse is reported with its cause.
package data
