// Package jobscripts tests job scripts that were written for other sites, and the workflow clients of docs/workflows.md.
package jobscripts
