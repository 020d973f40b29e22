# Upstream's main.mk generates sqlite3.c and shell.c without a configure step. BCC compiles its generators.
TOP = $(CURDIR)
BCC = $(CC)
FEATURES = FDATASYNC GMTIME_R ISNAN LOCALTIME_R STDINT_H USLEEP
TCC = $(CC) $(CFLAGS) -fPIC $(FEATURES:%=-DHAVE_%=1)

sqlite3-shell: shell.o libsqlite3.so.0
	$(CC) $(LDFLAGS) -o $@ $^ -pthread -lm

libsqlite3.so.0: sqlite3.o
	$(CC) $(LDFLAGS) -shared -Wl,-soname,$@ -o $@ $^ -pthread -lm

shell.o: shell.c sqlite3.h
	$(TCC) -c shell.c

include main.mk
