# powermand alone. The tarball has no configure script; these are its answers on FreeBSD.
FEATURES = POLL POLL_H SOCKLEN_T STRING_H SYS_SELECT_H
CPPFLAGS += -Isrc/libcommon -Isrc/liblsd -Isrc/powerman $(FEATURES:%=-DHAVE_%) -DWITH_LSD_FATAL_ERROR_FUNC \
	-DWITH_LSD_NOMEM_ERROR_FUNC -DPACKAGE_VERSION=VERSION -DVERSION='"$(VERSION)"' \
	-DX_SYSCONFDIR='"$(SYSCONFDIR)"'
SOURCES = $(filter-out %/powerman.c %/libpowerman.c,$(wildcard src/libcommon/*.c src/liblsd/*.c src/powerman/*.c))

powermand: $(SOURCES:.c=.o) parse_tab.o parse_lex.o
	$(CC) $(LDFLAGS) -o $@ $^ -lutil

parse_tab.c: src/powerman/parse_tab.y
	bison -d -o $@ $<

parse_lex.c: src/powerman/parse_lex.l parse_tab.c
	flex -o $@ $<
