# Stands in for the ports tree in a cross build: the defaults that muster's ports rely on.
PORTVERSION?=	${DISTVERSION}
DISTVERSION?=	${PORTVERSION}
PKGBASE=	${PKGNAMEPREFIX}${PORTNAME}${PKGNAMESUFFIX}
PKGVERSION=	${PORTVERSION}${PORTREVISION:N0:S/^/_/}
PKGNAME=	${PKGBASE}-${PKGVERSION}
PKGORIGIN?=	${CATEGORIES:[1]}/${PKGBASE}

.for format in xz bz2
.  if ${USES:U:Mtar\:${format}} != ""
EXTRACT_SUFX?=	.tar.${format}
.  endif
.endfor
EXTRACT_SUFX?=	.tar.gz
DISTNAME?=	${PORTNAME}-${DISTVERSION}
DISTFILES?=	${DISTNAME}${EXTRACT_SUFX}
MASTER_SITE_SUBDIR?=	pool/main/${PORTNAME:C/^((lib)?.).*$/\1/}/${PORTNAME}
DEBIAN_SUBDIR=	${"${MASTER_SITES:MDEBIAN/*}" != "":?${MASTER_SITES:MDEBIAN/*:S,DEBIAN/,,}:${MASTER_SITE_SUBDIR}}
WRKSRC?=	${WRKDIR}/${DISTNAME}${WRKSRC_SUBDIR:D/${WRKSRC_SUBDIR}}

GNU_CONFIGURE_PREFIX?=	${PREFIX}
DATADIR?=	${PREFIX}/share/${PORTNAME}
DOCSDIR?=	${PREFIX}/share/doc/${PORTNAME}
ETCDIR?=	${PREFIX}/etc/${PORTNAME}
EXAMPLESDIR?=	${PREFIX}/share/examples/${PORTNAME}
SUB_LIST+=	PREFIX=${PREFIX} LOCALBASE=${LOCALBASE}
.for directory in DATADIR DOCSDIR ETCDIR EXAMPLESDIR
SUB_LIST+=	${directory}=${${directory}}
PLIST_SUB+=	${directory}=${${directory}:S,^${PREFIX}/,,}
.endfor
UID_FILES?=	${FRAMEWORK}/mk/UIDs
GID_FILES?=	${FRAMEWORK}/mk/GIDs
PLIST?=		${.CURDIR}/pkg-plist

# USES=go. The modules stay in the user's own cache.
GO_CMD=		go
GO_ENV=		CGO_ENABLED=0 GOOS=freebsd GOARCH=${ARCH:S/aarch64/arm64/}

.for stage in fetch extract patch configure build install
pre-${stage} post-${stage}: .PHONY
.endfor
post-stage: .PHONY
