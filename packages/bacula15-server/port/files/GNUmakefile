# Of upstream's targets, those that the package installs. The client's libraries are linked
# from its package and not built again, and SQLite needs no run path.
SKIP = ../lib/libbac.la ../lib/libbaccfg.la ../findlib/libbacfind.la drivers
ARGUMENTS = $(SKIP:%=--assume-old=%) DB_LIBS=-lsqlite3 SQLITE_LIBS=-lsqlite3

all: director storage

director:
	$(MAKE) -C src/cats $(ARGUMENTS) libbacsql.la libbaccats.la libbaccats-sqlite3.la
	$(MAKE) -C src/dird $(ARGUMENTS) bacula-dir

storage:
	$(MAKE) -C src/stored $(ARGUMENTS) bacula-sd bextract bls

.PHONY: all director storage
