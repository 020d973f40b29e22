package service

import (
	"context"
	"time"
)

// MungeAnswers fails unless this machine's munged makes a credential.
func MungeAnswers(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	_, err := Run(ctx, "munge", "--no-input")
	return err
}
