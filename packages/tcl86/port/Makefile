PORTNAME=	tcl
DISTVERSION=	8.6.13
CATEGORIES=	lang
MASTER_SITES=	DEBIAN
MASTER_SITE_SUBDIR=	pool/main/t/tcl8.6
PKGNAMESUFFIX=	86
DISTNAME=	tcl8.6_${DISTVERSION}+dfsg.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Tcl's interpreter, for Environment Modules
WWW=		https://www.tcl-lang.org/

LICENSE=	TclTk
LICENSE_NAME=	Tcl/Tk License
LICENSE_FILE=	${WRKSRC}/../license.terms
LICENSE_PERMS=	dist-mirror dist-sell pkg-mirror pkg-sell auto-accept

USES=		gmake

GNU_CONFIGURE=	yes
# One program with no library of its own is the quickest to start from an NFS root.
CONFIGURE_ARGS=	--disable-shared --without-tzdata
ALL_TARGET=	tclsh
WRKSRC=		${WRKDIR}/tcl${DISTVERSION}/unix

PLIST_FILES=	bin/tclsh8.6

do-install:
	${INSTALL_PROGRAM} ${WRKSRC}/tclsh ${STAGEDIR}${PREFIX}/bin/tclsh8.6
	${MKDIR} ${STAGEDIR}${PREFIX}/lib/tcl8.6
	cd ${WRKSRC}/../library && ${CP} -R *.tcl tclIndex encoding msgcat ${STAGEDIR}${PREFIX}/lib/tcl8.6

post-install:
	cd ${STAGEDIR}${PREFIX} && ${FIND} lib/tcl8.6 -type f >>${TMPPLIST}

.include <bsd.port.mk>
