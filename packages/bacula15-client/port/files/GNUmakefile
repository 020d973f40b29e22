# Of upstream's targets, those that the package installs.
all: libraries
	$(MAKE) -C src/filed bacula-fd
	$(MAKE) -C src/console bconsole

libraries:
	$(MAKE) -C src/lib
	$(MAKE) -C src/findlib

.PHONY: all libraries
