# Takes the place of aimk, a csh script that works these settings out from the
# machine it runs on and insists on gcc. The port passes SGE_ARCH, SGE_ROOT and
# PROGRAMS; CC, AR, CFLAGS and LDFLAGS come from the environment.

SDIR = ..
LIBS_DIR = ..
SOURCE = $(CURDIR)/..
COMPILE_ARCH = build

CORE_INCLUDE = $(addprefix -I../,common libs libs/uti libs/juti libs/gdi libs/japi \
	libs/sgeobj libs/cull libs/comm libs/comm/lists libs/sched libs/evc libs/evm \
	libs/mir daemons/common daemons/qmaster daemons/execd clients/common) -I.

# SECURE is left undefined: the TLS code is written for OpenSSL 1.0.
FEATURES = -DCOMPILE_DC -DSGE_PQS_API -DSPOOLING_classic -DNO_JNI -DHAVE_HWLOC=0 \
	-DHAVE_MUNGE=1 -D__SGE_NO_USERMAPPING__

# qmaster takes no more than FD_SETSIZE connections, and each node holds one.
SYSTEM = -DFREEBSD -DTARGET_64BIT -DGETHOSTBYNAME_M -DGETHOSTBYADDR_M \
	-DHAVE_GETGROUPLIST=1 -DHAVE_STRUCT_DIRENT_D_TYPE=1 -DFD_SETSIZE=32768

override CFLAGS += -std=gnu99 -fcommon -Wno-deprecated-non-prototype \
	-DSGE_ARCH_STRING='"$(SGE_ARCH)"' -DDEFAULT_SGE_ROOT='"$(SGE_ROOT)"' \
	$(FEATURES) $(SYSTEM) $(CORE_INCLUDE)
LFLAGS = -L. $(LDFLAGS)
LIBS = -lm -lpthread -Wl,--as-needed -lmunge -Wl,--no-as-needed
ARFLAGS = rcs
RANLIB = true

LIBEXT = .a
SHAREDEXT = .so
SPOOLLIBEXT = .a
SPOOLING_LIBS = -lspoolloader -lspoolc -lspool
SPOOLING_DEPS = libspoolloader.a libspoolc.a libspool.a

# libdrmaa is made of the programs' objects, and exports only its own functions. NJ leaves out the Java binding.
override CFLAGS += -fPIC
JNI_TARGET = NJ
SHAREDLD = $(CC)
SHARED_LFLAGS = -shared $(LFLAGS)
SONAME_LFLAG_DRMAA10 = -Wl,-soname,libdrmaa.so.1 -Wl,--version-script,drmaa.lds

# This lint step would inspect the programs with the build machine's tools.
export SKIP_NONREENTRANT = 1

include $(SDIR)/common/Makefile.global

# Some programs link libraries that their rules do not name, so these come first.
.PHONY: all
all: $(SGEOBJLIB) $(SGEOBJDLIB) $(GDILIB) $(EVCLIB) $(EVMLIB) $(MIRLIB) $(SCHEDLIB) $(CULLLIB) \
	$(COMMLIB) $(COMMLISTSLIB) $(UTILIB) $(UTI2LIB) $(IJSLIB) $(SPOOLING_DEPS)
	$(MAKE) $(PROGRAMS)
