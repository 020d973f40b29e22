# Of upstream's directories, those that initdb needs, and the extension that Bacula's tables do.
PARTS = backend backend/snowball timezone/tznames bin/initdb bin/pg_ctl ../contrib/pg_trgm

all:
	$(MAKE) -C src/backend generated-headers
	for part in $(PARTS) pl/plpgsql/src; do $(MAKE) -C src/$$part all || exit; done

install:
	for part in $(PARTS); do $(MAKE) -C src/$$part install || exit; done
	$(MAKE) -C src/pl/plpgsql/src installdirs install-lib install-data

.PHONY: all install
