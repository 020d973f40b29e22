PORTNAME=	xhpl
DISTVERSION=	1.5.0
CATEGORIES=	benchmarks
MASTER_SITES=	DEBIAN
MASTER_SITE_SUBDIR=	pool/main/h/hpcc
DISTNAME=	hpcc_${DISTVERSION}.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	High Performance Linpack, from HPC Challenge
WWW=		https://icl.utk.edu/hpcc/

LICENSE=	BSD4CLAUSE

BUILD_DEPENDS=	mpich>0:net/mpich \
		openblas-hpl>0:math/openblas-hpl
RUN_DEPENDS=	mpich>0:net/mpich

WRKSRC=		${WRKDIR}/hpcc-${DISTVERSION}/hpl

DEPENDS_PREFIX=	${LOCALBASE}
HPL_CC=		${CC} ${CFLAGS} -w -DHPL_CALL_CBLAS -Iinclude -I${DEPENDS_PREFIX}/mpi/mpich/include
PLIST_FILES=	bin/xhpl

# HPC Challenge gave HPL's files other names, and always writes to a file.
post-patch:
	${REINPLACE_CMD} -e 's/hpccinf.txt/HPL.dat/' -e '/always write to a file/d' -e '/hpccoutf.txt/d' \
		${WRKSRC}/testing/ptest/HPL_pdinfo.c

# HPL_dlamch finds the machine's precision by arithmetic that must not be optimized.
do-build:
	cd ${WRKSRC} && ${HPL_CC} -O0 -c src/auxil/HPL_dlamch.c
	cd ${WRKSRC} && ${HPL_CC} ${FILESDIR}/main.c HPL_dlamch.o $$(${FIND} src testing -name '*.c' ! -name HPL_dlamch.c | sort) -o xhpl \
		${DEPENDS_PREFIX}/lib/libopenblas-hpl.a -L${DEPENDS_PREFIX}/mpi/mpich/lib -lmpi -lm -Wl,-rpath,${LOCALBASE}/mpi/mpich/lib

do-install:
	${INSTALL_PROGRAM} ${WRKSRC}/xhpl ${STAGEDIR}${PREFIX}/bin

.include <bsd.port.mk>
