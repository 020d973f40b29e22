PORTNAME=	bash
DISTVERSION=	5.2.37
CATEGORIES=	shells
MASTER_SITES=	DEBIAN
DISTNAME=	${PORTNAME}_${DISTVERSION}.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	GNU's shell, which most job scripts are written for
WWW=		https://www.gnu.org/software/bash/

LICENSE=	GPLv3+

USES=		bison gmake tar:xz

GNU_CONFIGURE=	yes
CONFIGURE_ARGS=	--disable-nls --without-bash-malloc --with-curses
CFLAGS+=	-O1 -Wno-deprecated-non-prototype -Wno-parentheses
WRKSRC=		${WRKDIR}/${PORTNAME}-${DISTVERSION}

PLIST_FILES=	bin/bash share/man/man1/bash.1.gz

# Patches to parse.y do not always reach the parser that comes with it.
post-patch:
	${RM} ${WRKSRC}/y.tab.c

do-install:
	${INSTALL_PROGRAM} ${WRKSRC}/bash ${STAGEDIR}${PREFIX}/bin
	${INSTALL_MAN} ${WRKSRC}/doc/bash.1 ${STAGEDIR}${PREFIX}/share/man/man1

.include <bsd.port.mk>
