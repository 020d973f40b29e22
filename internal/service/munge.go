package service

import (
	"context"
	"time"

	"muster/internal/command"
)

// MungeAnswers fails unless this machine's munged makes a credential.
func MungeAnswers(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	_, err := command.Run(ctx, "munge", "--no-input")
	return err
}
