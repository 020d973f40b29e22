PORTNAME=	netpipe
DISTVERSION=	3.7.2
CATEGORIES=	benchmarks
MASTER_SITES=	DEBIAN
DISTNAME=	${PORTNAME}_${DISTVERSION}.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Measures latency and bandwidth between two MPI ranks
WWW=		https://netpipe.cs.ksu.edu/

LICENSE=	GPLv1

BUILD_DEPENDS=	mpich>0:net/mpich \
		openmpi-sge>0:net/openmpi-sge
RUN_DEPENDS=	${BUILD_DEPENDS}

WRKSRC=		${WRKDIR}/NetPIPE-${DISTVERSION}

MPIS=		mpich openmpi
MPIROOT=	${LOCALBASE}/mpi
PLIST_FILES=	${MPIS:S,^,bin/NP,}

do-build:
.for mpi in ${MPIS}
	cd ${WRKSRC} && ${CC} ${CFLAGS} -DMPI -I${MPIROOT}/${mpi}/include src/netpipe.c src/mpi.c -o NP${mpi} \
		-L${MPIROOT}/${mpi}/lib -lmpi -Wl,-rpath,${LOCALBASE}/mpi/${mpi}/lib
.endfor

do-install:
	${INSTALL_PROGRAM} ${MPIS:S,^,${WRKSRC}/NP,} ${STAGEDIR}${PREFIX}/bin

.include <bsd.port.mk>
