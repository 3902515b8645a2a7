// Package git runs the real git and reads its answers.
//
// No call can prompt, inherit another repository through the environment, or refresh an index as a side effect. No
// question runs a merge driver of the user's, and under an Offline context none fetches into a partial clone.
package git
