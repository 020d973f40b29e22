PORTNAME=	diskprep
DISTVERSION=	1.0
CATEGORIES=	sysutils
MASTER_SITES=	# none
DISTFILES=	# none

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Partition and mount a diskless node's own disk at boot

LICENSE=	BSD2CLAUSE

ONLY_FOR_ARCHS=	amd64
ONLY_FOR_ARCHS_REASON=	the disk's boot code is for x86 firmware

NO_BUILD=	yes
NO_MTREE=	yes

# The port lives in the source that it installs.
DISKPREP_SRC?=	${.CURDIR}/..

do-install:
	${SETENV} DISKPREP_PREFIX=${PREFIX} ${SH} ${DISKPREP_SRC}/install.sh ${STAGEDIR}

.include <bsd.port.mk>
