PORTNAME=	rrdtool
DISTVERSION=	1.7.2
CATEGORIES=	databases
MASTER_SITES=	DEBIAN
DISTNAME=	${PORTNAME}_${DISTVERSION}.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Round-robin databases for gmetad, without graphs
WWW=		https://oss.oetiker.ch/rrdtool/

LICENSE=	GPLv2+

USES=		gmake
USE_LDCONFIG=	yes

MAKEFILE=	${FILESDIR}/GNUmakefile
BUILD_WRKSRC=	${WRKSRC}/src
WRKSRC=		${WRKDIR}/${PORTNAME}-1.x-${DISTVERSION}

PLIST_FILES=	bin/rrdtool include/rrd.h lib/librrd.so lib/librrd.so.8

# configure insists on GLib and libxml2, so these files take its place and GLib's.
post-patch:
	${CP} ${FILESDIR}/rrd_config.h ${FILESDIR}/glib.h ${FILESDIR}/glib.c ${BUILD_WRKSRC}

do-install:
	${INSTALL_PROGRAM} ${BUILD_WRKSRC}/rrdtool ${STAGEDIR}${PREFIX}/bin
	${INSTALL_DATA} ${BUILD_WRKSRC}/rrd.h ${STAGEDIR}${PREFIX}/include
	${INSTALL_LIB} ${BUILD_WRKSRC}/librrd.so.8 ${STAGEDIR}${PREFIX}/lib
	${LN} -s librrd.so.8 ${STAGEDIR}${PREFIX}/lib/librrd.so

.include <bsd.port.mk>
