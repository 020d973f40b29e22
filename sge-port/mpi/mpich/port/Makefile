PORTNAME=	mpich
DISTVERSION=	4.0.2
PORTREVISION=	2
CATEGORIES=	net parallel
MASTER_SITES=	DEBIAN
DISTNAME=	${PORTNAME}_${DISTVERSION}.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	MPI for C, with ranks started by Grid Engine
WWW=		https://www.mpich.org/

LICENSE=	MPICH
LICENSE_NAME=	MPICH license
LICENSE_FILE=	${WRKSRC}/COPYRIGHT
LICENSE_PERMS=	dist-mirror dist-sell pkg-mirror pkg-sell auto-accept

USES=		gmake libtool tar:xz

GNU_CONFIGURE=	yes
GNU_CONFIGURE_PREFIX=	${PREFIX}/${MPIDIR}
GNU_CONFIGURE_MANPREFIX=	${GNU_CONFIGURE_PREFIX}/share
# Without bash, mpicc is a script for the base system's sh.
CONFIGURE_ENV=	ac_cv_path_BASH_SHELL=no
CONFIGURE_ARGS=	--disable-cxx \
		--disable-dependency-tracking \
		--disable-fortran \
		--disable-maintainer-mode \
		--disable-romio \
		--disable-static \
		--enable-yield=sched_yield \
		--with-datatype-engine=dataloop \
		--with-device=ch3:nemesis \
		--with-hwloc=embedded \
		--with-pm=hydra
WRKSRC=		${WRKDIR}/${PORTNAME}-${DISTVERSION}

PLIST_SUB=	MPIDIR=${MPIDIR}

MPIDIR=		mpi/${PORTNAME}
MPISTAGE=	${STAGEDIR}${PREFIX}/${MPIDIR}

post-patch:
	${CP} ${FILESDIR}/bind-rank.h ${WRKSRC}/src/pm/hydra/tools/topo

post-install:
	${CC} ${CFLAGS} -I${MPISTAGE}/include ${FILESDIR}/hello.c -o ${MPISTAGE}/bin/mpi-hello \
		-L${MPISTAGE}/lib -lmpi -Wl,-rpath,${PREFIX}/${MPIDIR}/lib
	${RM} -r ${MPISTAGE}/share ${MPISTAGE}/bin/parkill

.include <bsd.port.mk>
