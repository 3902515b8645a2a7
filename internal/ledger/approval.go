package ledger

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// approvalPath names an approval by a digest, so that the commands themselves are not stored.
func (l Ledger) approvalPath(clone string, commands []string) string {
	sum := sha256.New()
	for _, part := range append([]string{clone}, commands...) {
		fmt.Fprintf(sum, "%d:%s", len(part), part)
	}
	return filepath.Join(string(l), "approved", fmt.Sprintf("%x", sum.Sum(nil)))
}

// ApproveSetup notes that the user lets exactly these commands run in one clone of a repository.
func (l Ledger) ApproveSetup(clone string, commands []string) error {
	return l.write(l.approvalPath(clone, commands), nil)
}

// SetupApproved reports whether ApproveSetup was called with the same clone and commands.
func (l Ledger) SetupApproved(clone string, commands []string) bool {
	_, err := os.Stat(l.approvalPath(clone, commands))
	return err == nil
}
