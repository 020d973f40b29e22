#!/bin/sh
# Runs every linter, over tests too. bin/muster must be built.

set -eu
for system in linux freebsd; do
	echo "go vet for $system"
	GOOS=$system go vet ./...
done
# A plain `go vet` has cgo on, and then a stray C file breaks its package.
echo "go vet with cgo"
CGO_ENABLED=1 go vet ./...

echo golangci-lint
sh tools/go-tool.sh golangci-lint run

echo shellcheck
# Scripts are known by their first line, since those that get installed have no suffix.
{
	git grep -lE --untracked '^#!/bin/sh|^# shellcheck shell=' | while read -r file; do
		if head -n 1 "$file" | grep -qE '^#!/bin/sh|^# shellcheck shell='; then echo "$file"; fi
	done
	git ls-files --cached --others --exclude-standard '*.sh' '*.subr'
} | sort -u | xargs shellcheck --external-sources --shell=sh

echo mandoc
pages=$(mktemp -d)
trap 'rm -rf "$pages"' EXIT
bin/muster man "$pages"
# The "style" level would add a warning for each page that is referred to but not installed here.
mandoc -Tlint -Wwarning "$pages"/* docs/man/*
