PORTNAME=	opendoas
DISTVERSION=	6.8.2
CATEGORIES=	security
MASTER_SITES=	DEBIAN
DISTNAME=	${PORTNAME}_${DISTVERSION}.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Runs a command as another user
WWW=		https://github.com/Duncaen/OpenDoas

LICENSE=	ISCL

USES=		gmake tar:xz

WRKSRC=		${WRKDIR}/${PORTNAME}-${DISTVERSION}

PLIST_FILES=	"@(root,wheel,4755) bin/doas"

do-install:
	${INSTALL_PROGRAM} ${WRKSRC}/doas ${STAGEDIR}${PREFIX}/bin

.include <bsd.port.mk>
