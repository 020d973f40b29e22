package sge

import (
	_ "embed"

	"muster/internal/service"
	"muster/sge-port/jail"
)

var (
	//go:embed choose-starter.sh
	chooseStarter []byte
	//go:embed start-job.sh
	startJob []byte
)

// starterFiles run a job's script with the shell that its owner meant.
func starterFiles() []service.File {
	return []service.File{
		{Path: jail.Dir + "/choose-starter", Data: chooseStarter},
		{Path: jail.Dir + "/start-job", Data: startJob, Mode: 0o755},
	}
}
