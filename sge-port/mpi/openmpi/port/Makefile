PORTNAME=	openmpi
DISTVERSION=	4.1.4
PORTREVISION=	1
CATEGORIES=	net parallel
MASTER_SITES=	DEBIAN
PKGNAMESUFFIX=	-sge
DISTNAME=	${PORTNAME}_${DISTVERSION}.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Open MPI for C, with ranks started by Grid Engine
WWW=		https://www.open-mpi.org/

LICENSE=	BSD3CLAUSE
LICENSE_FILE=	${WRKSRC}/LICENSE

USES=		gmake libtool perl5 pkgconfig tar:xz
USE_PERL5=	build

GNU_CONFIGURE=	yes
GNU_CONFIGURE_PREFIX=	${PREFIX}/${MPIDIR}
GNU_CONFIGURE_MANPREFIX=	${GNU_CONFIGURE_PREFIX}/share
# With no plugins to open, a rank starts with few reads from the NFS root.
CONFIGURE_ARGS=	--disable-dependency-tracking \
		--disable-dlopen \
		--disable-io-romio \
		--disable-mpi-fortran \
		--disable-oshmem \
		--enable-mpirun-prefix-by-default \
		--with-hwloc=internal \
		--with-libevent=internal \
		--with-pmix=internal \
		--with-sge \
		--without-verbs
WRKSRC=		${WRKDIR}/${PORTNAME}-${DISTVERSION}

CONFLICTS_INSTALL=	openmpi openmpi4

MPIDIR=		mpi/${PORTNAME}
MPISTAGE=	${STAGEDIR}${PREFIX}/${MPIDIR}

post-patch:
	${CP} ${FILESDIR}/bind-rank.h ${WRKSRC}/orte/mca/rtc/hwloc

# The help files vary with the components that configure picks, so the packing list is made here.
# This hwloc cannot bind memory on FreeBSD, and every --bind-to would print a page about it.
post-install:
	echo 'hwloc_base_mem_bind_failure_action = silent' >> ${MPISTAGE}/etc/openmpi-mca-params.conf
	${CC} ${CFLAGS} -I${MPISTAGE}/include ${FILESDIR}/hello.c -o ${MPISTAGE}/bin/mpi-hello \
		-L${MPISTAGE}/lib -lmpi -Wl,-rpath,${PREFIX}/${MPIDIR}/lib
	${RM} -r ${MPISTAGE}/share/man
	cd ${STAGEDIR}${PREFIX} && ${FIND} ${MPIDIR} ! -type d ! -name '*.la' >> ${TMPPLIST}

.include <bsd.port.mk>
