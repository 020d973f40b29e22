PORTNAME=	netpipe
DISTVERSION=	3.7.2
CATEGORIES=	benchmarks
MASTER_SITES=	DEBIAN
PKGNAMESUFFIX=	-tcp
DISTNAME=	${PORTNAME}_${DISTVERSION}.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Measures latency and bandwidth over a TCP connection
WWW=		https://netpipe.cs.ksu.edu/

LICENSE=	GPLv1

WRKSRC=		${WRKDIR}/NetPIPE-${DISTVERSION}

PLIST_FILES=	bin/NPtcp

do-build:
	cd ${WRKSRC} && ${CC} ${CFLAGS} -std=gnu89 -DTCP src/netpipe.c src/tcp.c -o NPtcp

do-install:
	${INSTALL_PROGRAM} ${WRKSRC}/NPtcp ${STAGEDIR}${PREFIX}/bin

.include <bsd.port.mk>
