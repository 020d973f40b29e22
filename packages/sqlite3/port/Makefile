PORTNAME=	sqlite3
DISTVERSION=	3.46.1
CATEGORIES=	databases
MASTER_SITES=	DEBIAN
DISTNAME=	${PORTNAME}_${DISTVERSION}.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	SQL database in a file, for Bacula's catalog
WWW=		https://www.sqlite.org/

LICENSE=	PD

BUILD_DEPENDS=	tclsh:lang/tcl-wrapper

USES=		gmake tar:xz
USE_LDCONFIG=	yes

MAKEFILE=	${FILESDIR}/GNUmakefile
# The library is one file, and so compiles on one core; -O2 takes far longer.
CFLAGS+=	-O1
WRKSRC=		${WRKDIR}/${PORTNAME}-${DISTVERSION}

PLIST_FILES=	bin/sqlite3 include/sqlite3.h lib/libsqlite3.so lib/libsqlite3.so.0 share/man/man1/sqlite3.1.gz

do-install:
	${INSTALL_PROGRAM} ${WRKSRC}/sqlite3-shell ${STAGEDIR}${PREFIX}/bin/sqlite3
	${INSTALL_DATA} ${WRKSRC}/sqlite3.h ${STAGEDIR}${PREFIX}/include
	${INSTALL_LIB} ${WRKSRC}/libsqlite3.so.0 ${STAGEDIR}${PREFIX}/lib
	${LN} -s libsqlite3.so.0 ${STAGEDIR}${PREFIX}/lib/libsqlite3.so
	${INSTALL_MAN} ${WRKSRC}/sqlite3.1 ${STAGEDIR}${PREFIX}/share/man/man1

.include <bsd.port.mk>
