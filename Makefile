# For BSD make and GNU make alike.

PREFIX ?= /usr/local
GO ?= go
BUILD = CGO_ENABLED=0 $(GO) build
ROOT = sh tools/as-root.sh
NEED = sh tools/install-packages.sh
BUILT = "$${XDG_CACHE_HOME:-$$HOME/.cache}/muster/packages"
SETS = "$$(FREEBSD_SETS="$(FREEBSD_SETS)" sh tools/freebsd-sets.sh)"

build:
	$(BUILD) -o bin/muster ./cmd/muster

install: build
	sh packages/release/install.sh bin/muster bin/muster "$(DESTDIR)$(PREFIX)"

demo: build
	@$(NEED) lab
	@$(ROOT) sh lab/demo.sh

demo-freebsd: build packages
	@$(NEED) lab image freebsd-lab
	@sets=$(SETS) && $(ROOT) PACKAGES=$(BUILT) sh lab/demo.sh "$$sets"

test: build
	@$(NEED) test
	$(ROOT) CGO_ENABLED=0 MUSTER_BINARY="$$PWD/bin/muster" sh tools/go-tool.sh gotestsum -- -p 4 -count 1 -timeout 30m ./...

# `go test -short ./...` needs no root. This runs it as nobody and with no network, to prove that it needs neither.
test-short:
	@$(NEED) short
	$(ROOT) sh tools/test-short.sh

test-freebsd: build packages
	@$(NEED) test
	sets=$(SETS) && $(ROOT) CGO_ENABLED=0 PACKAGES=$(BUILT) sh tools/test-freebsd.sh "$$sets"

# The tests that CI has no time for. Most are on a FreeBSD head.
test-long: build packages
	@$(NEED) test long
	sets=$(SETS) && $(ROOT) CGO_ENABLED=0 PACKAGES=$(BUILT) sh tools/test-long.sh "$$sets" "$(LONG)"

# The tests of faults, with the counts that docs/reliability.md gives.
faults: build
	@$(NEED) test
	$(ROOT) CGO_ENABLED=0 MUSTER_BINARY="$$PWD/bin/muster" MUSTER_FAULTS=full $(GO) test -v -count 1 -p 1 -timeout 2h ./lab/faults ./lab/unattended ./internal/ops/upgrade ./dhcp-tftp

lint: build
	@$(NEED) checks
	CGO_ENABLED=0 sh tools/lint.sh

bench: build
	@$(NEED) test
	$(ROOT) CGO_ENABLED=0 FREEBSD_SETS="$(FREEBSD_SETS)" sh tools/bench.sh $(BENCH)

packages: build
	@$(NEED) packages
	sets=$(SETS) && FREEBSD_SETS=$$sets sh packages/build.sh

deb: build
	sh packages/release/deb.sh bin/muster dist

release: build
	@$(NEED) packages
	sets=$(SETS) && FREEBSD_SETS=$$sets sh packages/release/build.sh dist

clean:
	rm -rf bin dist

.PHONY: build install demo demo-freebsd test test-short test-freebsd test-long faults lint bench packages deb release clean
