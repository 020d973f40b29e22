PORTNAME=	libconfuse
DISTVERSION=	3.3
CATEGORIES=	devel
MASTER_SITES=	DEBIAN
DISTNAME=	${PORTNAME}_${DISTVERSION}.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Configuration file parser, for Ganglia
WWW=		https://github.com/libconfuse/libconfuse

LICENSE=	ISCL

USES=		tar:xz
USE_LDCONFIG=	yes

WRKSRC=		${WRKDIR}/${PORTNAME}-${DISTVERSION}/src

PLIST_FILES=	include/confuse.h lib/libconfuse.so lib/libconfuse.so.2

# The tarball has no configure script, and the library is two files.
FEATURES=	FMEMOPEN REALLOCARRAY STRCASECMP STRDUP STRINGS_H STRING_H STRNDUP SYS_STAT_H UNISTD_H

do-build:
	cd ${WRKSRC} && flex -Pcfg_yy -olexer.c lexer.l
	cd ${WRKSRC} && ${CC} ${CFLAGS} ${FEATURES:S/^/-DHAVE_/} -DPACKAGE_VERSION='"${DISTVERSION}"' \
		-DPACKAGE_STRING='"libConfuse ${DISTVERSION}"' -shared -fPIC \
		-Wl,-soname,libconfuse.so.2 confuse.c lexer.c -o libconfuse.so.2

do-install:
	${INSTALL_DATA} ${WRKSRC}/confuse.h ${STAGEDIR}${PREFIX}/include
	${INSTALL_LIB} ${WRKSRC}/libconfuse.so.2 ${STAGEDIR}${PREFIX}/lib
	${LN} -s libconfuse.so.2 ${STAGEDIR}${PREFIX}/lib/libconfuse.so

.include <bsd.port.mk>
