PORTNAME=	conserver
DISTVERSION=	8.2.7
CATEGORIES=	comms
MASTER_SITES=	DEBIAN
PKGNAMESUFFIX=	-com
DISTNAME=	${PORTNAME}_${DISTVERSION}.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Logs and shares serial consoles
WWW=		https://www.conserver.com/

LICENSE=	BSD3CLAUSE

USES=		autoreconf gmake ssl
USE_RC_SUBR=	conserver

GNU_CONFIGURE=	yes
CONFIGURE_ARGS=	--with-master=localhost --with-port=782 --with-libwrap --with-openssl --with-pam
WRKSRC=		${WRKDIR}/${PORTNAME}-${DISTVERSION}

PLIST_FILES=	bin/console sbin/conserver share/man/man1/console.1.gz share/man/man5/conserver.cf.5.gz \
		share/man/man8/conserver.8.gz

post-patch:
	${CP} ${WRKSRC}/package/config.guess ${WRKSRC}/package/config.sub ${WRKSRC}

do-install:
	${INSTALL_PROGRAM} ${WRKSRC}/console/console ${STAGEDIR}${PREFIX}/bin
	${INSTALL_PROGRAM} ${WRKSRC}/conserver/conserver ${STAGEDIR}${PREFIX}/sbin
.for page section in console 1 conserver.cf 5 conserver 8
	${INSTALL_MAN} ${WRKSRC}/${page}/${page}.man ${STAGEDIR}${PREFIX}/share/man/man${section}/${page}.${section}
.endfor

.include <bsd.port.mk>
