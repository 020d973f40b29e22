PORTNAME=	smartmontools
DISTVERSION=	7.3
CATEGORIES=	sysutils
MASTER_SITES=	DEBIAN
DISTNAME=	${PORTNAME}_${DISTVERSION}.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Reads the health of ATA, SCSI and NVMe disks
WWW=		https://www.smartmontools.org/

LICENSE=	GPLv2+

USES=		gmake tar:xz

GNU_CONFIGURE=	yes
# It waits for the disk; optimizing only lengthens the build.
CONFIGURE_ENV=	CXXFLAGS=-O0
CONFIGURE_ARGS=	--without-gnupg --without-libsystemd --without-update-smart-drivedb
ALL_TARGET=	svnversion.h smartctl
WRKSRC=		${WRKDIR}/${PORTNAME}-${DISTVERSION}

PLIST_FILES=	sbin/smartctl

do-install:
	${INSTALL_PROGRAM} ${WRKSRC}/smartctl ${STAGEDIR}${PREFIX}/sbin

.include <bsd.port.mk>
