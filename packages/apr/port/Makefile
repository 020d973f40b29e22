PORTNAME=	apr
DISTVERSION=	1.7.2
CATEGORIES=	devel
MASTER_SITES=	DEBIAN
DISTNAME=	${PORTNAME}_${DISTVERSION}.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Apache Portable Runtime, for Ganglia
WWW=		https://apr.apache.org/

LICENSE=	APACHE20

USES=		libtool tar:bz2
USE_LDCONFIG=	yes

GNU_CONFIGURE=	yes
CONFIGURE_ARGS=	--disable-static --enable-threads --with-devrandom=/dev/urandom
WRKSRC=		${WRKDIR}/${PORTNAME}-${DISTVERSION}

PKGORIGIN=	devel/apr1

# configure asks the running kernel for its version, and without an answer drops threads.
post-patch:
	${REINPLACE_CMD} -e 's/os_version=000000/os_version=${OSVERSION}/' \
		-e 's|test -x /sbin/sysctl|false|' ${WRKSRC}/configure

post-install:
	cd ${STAGEDIR}${PREFIX} && ${RM} -r bin/apr-1-config build-1 lib/apr.exp

.include <bsd.port.mk>
