PORTNAME=	ipmitool
DISTVERSION=	1.8.19
CATEGORIES=	sysutils
MASTER_SITES=	DEBIAN
DISTNAME=	${PORTNAME}_${DISTVERSION}.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Controls a server's BMC over the network
WWW=		https://codeberg.org/IPMITool/ipmitool

LICENSE=	BSD3CLAUSE

USES=		gmake ssl

MAKEFILE=	${FILESDIR}/GNUmakefile
MAKE_ARGS=	VERSION=${DISTVERSION} IANADIR=${PREFIX}/share/misc
# It waits for the BMC; -O2 only lengthens the build.
CFLAGS+=	-O1
WRKSRC=		${WRKDIR}/${PORTNAME}-IPMITOOL_${DISTVERSION:S/./_/g}

PLIST_FILES=	bin/ipmitool

# The list of vendors' names is a separate download, and every command would complain of its absence.
post-patch:
	${REINPLACE_CMD} -e '/IANA PEN registry open failed/s/LOG_ERR/LOG_INFO/' ${WRKSRC}/lib/ipmi_strings.c

do-install:
	${INSTALL_PROGRAM} ${WRKSRC}/ipmitool ${STAGEDIR}${PREFIX}/bin

.include <bsd.port.mk>
