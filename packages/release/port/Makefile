PORTNAME=	muster
DISTVERSION=	0.1.0
CATEGORIES=	sysutils parallel
MASTER_SITES=	# none
DISTFILES=	# none

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Provision and run a FreeBSD compute cluster

LICENSE=	BSD2CLAUSE

FETCH_DEPENDS=	${GO_CMD}:${GO_PORT}

USES=		go:modules,no_targets
USE_RC_SUBR=	muster_web

NO_WRKSUBDIR=	yes
PKGORIGIN=	sysutils/muster
CGO_ENABLED=	0

# The port lives in the source that it builds.
MUSTER_SRC?=	${.CURDIR}/../../..
MUSTER_PROGRAM=	${WRKDIR}/muster
MUSTER_NATIVE?=	${MUSTER_PROGRAM}

# GO_ENV keeps the modules among the distfiles, and go.sum has their checksums.
post-fetch:
	cd ${MUSTER_SRC} && ${SETENV} ${MAKE_ENV} ${GO_ENV} ${GO_CMD} mod download

do-build:
	cd ${MUSTER_SRC} && ${SETENV} ${MAKE_ENV} ${GO_ENV} GOPROXY=off \
		${GO_CMD} build -trimpath -buildvcs=false -o ${MUSTER_PROGRAM} ./cmd/muster

do-install:
	${SH} ${MUSTER_SRC}/packages/release/install.sh ${MUSTER_PROGRAM} ${MUSTER_NATIVE} ${STAGEDIR}${PREFIX}

# The pages follow the commands, so the list is made from the stage, before the pages are compressed.
post-install:
	cd ${STAGEDIR}${PREFIX} && ${FIND} * -type f | ${SED} '/^share\/man\//s/$$/.gz/' | sort >>${TMPPLIST}

.include <bsd.port.mk>
