# ipmitool with the lan and lanplus interfaces. The tarball has no configure script; these are its answers on FreeBSD.
FEATURES = CRYPTO_MD5 CRYPTO_SHA256 PATHS_H PRAGMA_PACK TERMIOS_H
CPPFLAGS += -std=gnu11 -Wno-deprecated-declarations -Iinclude $(FEATURES:%=-DHAVE_%) \
	-DENABLE_ALL_OPTIONS -DIPMI_INTF_LAN -DIPMI_INTF_LANPLUS -DDEFAULT_INTF='"lan"' -DVERSION='"$(VERSION)"' \
	-DIANADIR='"$(IANADIR)"' -DIANAUSERDIR='".local/usr/share/misc"' -DPATH_SEPARATOR='"/"'
SOURCES = src/ipmitool.c src/ipmishell.c src/plugins/ipmi_intf.c \
	$(wildcard lib/*.c src/plugins/lan/*.c src/plugins/lanplus/*.c)

ipmitool: $(SOURCES:.c=.o)
	$(CC) $(LDFLAGS) -o $@ $^ -lcrypto -lm
