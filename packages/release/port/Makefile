PORTNAME=	muster
DISTVERSION=	0.1.0
CATEGORIES=	sysutils parallel
MASTER_SITES=	# none
DISTFILES=	# none

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Provision and run a FreeBSD compute cluster

LICENSE=	BSD2CLAUSE

BUILD_DEPENDS=	go:lang/go

# The port lives in the source that it builds. The pages follow the commands, so the list is made from the stage.
MUSTER_SRC?=	${.CURDIR}/../../..
MUSTER_PROGRAM?=	${WRKDIR}/muster
MUSTER_NATIVE?=	${MUSTER_PROGRAM}
PLIST=		${WRKDIR}/plist

do-build:
	cd ${MUSTER_SRC} && ${SETENV} CGO_ENABLED=0 GOCACHE=${WRKDIR}/cache GOPATH=${WRKDIR}/go \
		go build -trimpath -modcacherw -o ${MUSTER_PROGRAM} ./cmd/muster

do-install:
	${SH} ${MUSTER_SRC}/packages/release/install.sh ${MUSTER_PROGRAM} ${MUSTER_NATIVE} ${STAGEDIR}${PREFIX}
	cd ${STAGEDIR}${PREFIX} && ${FIND} * -type f | ${SED} '/^share\/man\//s/$$/.gz/' | sort >${PLIST}

.include <bsd.port.mk>
