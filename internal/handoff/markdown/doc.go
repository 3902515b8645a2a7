// Package markdown reads loosely written Markdown as a flat run of blocks, and turns its text into safe, plain lines.
//
// Parsing never fails, and its time grows in step with the text. It knows nothing of the formats of handoffs.
package markdown
