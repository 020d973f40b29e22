PORTNAME=	powerman
DISTVERSION=	2.4.4
CATEGORIES=	sysutils parallel
MASTER_SITES=	DEBIAN
DISTNAME=	${PORTNAME}_${DISTVERSION}.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Switches the outlets of power controllers
WWW=		https://github.com/chaos/powerman

LICENSE=	GPLv2+

USES=		bison gmake

MAKEFILE=	${FILESDIR}/GNUmakefile
MAKE_ARGS=	VERSION=${DISTVERSION} SYSCONFDIR=${PREFIX}/etc
WRKSRC=		${WRKDIR}/${PORTNAME}-${DISTVERSION}

# muster starts a powermand for each order, so there is no client and no rc script.
do-install:
	${INSTALL_PROGRAM} ${WRKSRC}/powermand ${STAGEDIR}${PREFIX}/sbin
	${MKDIR} ${STAGEDIR}${ETCDIR}
	${INSTALL_DATA} ${WRKSRC}/etc/devices/*.dev ${STAGEDIR}${ETCDIR}

.include <bsd.port.mk>
