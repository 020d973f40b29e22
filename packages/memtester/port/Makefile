PORTNAME=	memtester
DISTVERSION=	4.7.1
CATEGORIES=	sysutils
MASTER_SITES=	DEBIAN
DISTNAME=	${PORTNAME}_${DISTVERSION}.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Finds faults in memory
WWW=		https://pyropus.ca./software/memtester/

LICENSE=	GPLv2

WRKSRC=		${WRKDIR}/${PORTNAME}-${DISTVERSION}

PLIST_FILES=	bin/memtester share/man/man8/memtester.8.gz

do-build:
	cd ${WRKSRC} && ${CC} ${CFLAGS} -DPOSIX -DTEST_NARROW_WRITES -Wno-parentheses memtester.c tests.c -o memtester

do-install:
	${INSTALL_PROGRAM} ${WRKSRC}/memtester ${STAGEDIR}${PREFIX}/bin
	${INSTALL_MAN} ${WRKSRC}/memtester.8 ${STAGEDIR}${PREFIX}/share/man/man8

.include <bsd.port.mk>
