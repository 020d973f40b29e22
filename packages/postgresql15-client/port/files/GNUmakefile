# Of upstream's targets, those that the package installs.
all:
	$(MAKE) -C src/backend generated-headers
	$(MAKE) -C src/interfaces/libpq
	$(MAKE) -C src/fe_utils
	$(MAKE) -C src/bin/psql psql
	$(MAKE) -C src/bin/pg_dump pg_dump
	$(MAKE) -C src/bin/scripts pg_isready

.PHONY: all
