PORTNAME=	openblas
DISTVERSION=	0.3.29
CATEGORIES=	math
MASTER_SITES=	DEBIAN
PKGNAMESUFFIX=	-hpl
DISTNAME=	${PORTNAME}_${DISTVERSION}+ds.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	The part of OpenBLAS that HPL needs
WWW=		https://www.openblas.net/

LICENSE=	BSD3CLAUSE

ONLY_FOR_ARCHS=	amd64

USES=		gmake tar:xz

WRKSRC=		${WRKDIR}/OpenBLAS-${DISTVERSION}

# The kernel is chosen at run time. AMD's processors take these two as well: AVX2, and AVX-512.
ALL_TARGET=	libs
MAKE_ARGS=	TARGET=PRESCOTT BINARY=64 DYNAMIC_ARCH=1 DYNAMIC_LIST="HASWELL SKYLAKEX" \
		BUILD_DOUBLE=1 NO_LAPACK=1 NO_LAPACKE=1 NOFORTRAN=1 NO_SHARED=1 \
		USE_THREAD=0 NUM_THREADS=1 USE_SIMPLE_THREADED_LEVEL3=1 SMALL_MATRIX_OPT=0

PLIST_FILES=	lib/libopenblas-hpl.a

do-install:
	${INSTALL_DATA} ${WRKSRC}/libopenblas.a ${STAGEDIR}${PREFIX}/lib/libopenblas-hpl.a

.include <bsd.port.mk>
