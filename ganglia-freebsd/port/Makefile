PORTNAME=	ganglia
DISTVERSION=	3.7.2
PORTREVISION=	2
CATEGORIES=	sysutils net parallel
MASTER_SITES=	DEBIAN
PKGNAMESUFFIX=	-monitor-core
DISTNAME=	${PORTNAME}_${DISTVERSION}.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Ganglia's daemons, with metrics for current FreeBSD
WWW=		https://github.com/ganglia/monitor-core

LICENSE=	BSD3CLAUSE
LICENSE_FILE=	${WRKSRC}/COPYING

LIB_DEPENDS=	libapr-1.so:devel/apr1 \
		libconfuse.so:devel/libconfuse \
		librrd.so:databases/rrdtool

USES=		gmake localbase:ldflags pkgconfig
USE_LDCONFIG=	yes
USE_RC_SUBR=	gmetad gmond

GNU_CONFIGURE=	yes
CONFIGURE_ARGS=	--disable-dependency-tracking \
		--disable-python \
		--disable-sflow \
		--disable-static \
		--enable-setuid=ganglia \
		--mandir=${PREFIX}/share/man \
		--with-gmetad \
		--with-libpcre=no \
		--with-systemdsystemunitdir=no
# Ganglia's C is older than C99's rules on declarations.
CFLAGS+=	-std=gnu99 -fcommon
WRKSRC=		${WRKDIR}/${PORTNAME}-${DISTVERSION}

USERS=		ganglia
GROUPS=		ganglia

# The base system's libbsdxml is expat under another name.
post-patch:
	${REINPLACE_CMD} -e 's/-lexpat/-lbsdxml/' ${WRKSRC}/configure
	${REINPLACE_CMD} -e 's/<expat.h>/<bsdxml.h>/' ${WRKSRC}/lib/ganglia.c ${WRKSRC}/gmetad/process_xml.c
	${REINPLACE_CMD} -e 's|/conf.d/|/gmond.d/|' ${WRKSRC}/lib/default_conf.h.in
	${CP} ${FILESDIR}/metrics/* ${WRKSRC}/libmetrics/freebsd

post-build:
	${CC} ${CFLAGS} -Wall -shared -fPIC -I${WRKSRC}/include -I${WRKSRC}/lib \
		`pkg-config --cflags apr-1` ${FILESDIR}/mod_muster.c -lm -o ${WRKSRC}/modmuster.so

# modmulticpu reads Linux's /proc/stat.
post-install:
	${INSTALL_LIB} ${WRKSRC}/modmuster.so ${STAGEDIR}${PREFIX}/lib/ganglia
	${MKDIR} ${STAGEDIR}${PREFIX}/etc/gmond.d
	${INSTALL_DATA} ${FILESDIR}/muster.conf ${STAGEDIR}${PREFIX}/etc/gmond.d
	${MV} ${STAGEDIR}${PREFIX}/etc/gmetad.conf ${STAGEDIR}${PREFIX}/etc/gmetad.conf.sample
	cd ${STAGEDIR}${PREFIX} && ${RM} bin/ganglia-config share/man/man1/gmetad.py.1 \
		lib/libganglia.la lib/ganglia/modexample.so lib/ganglia/modmulticpu.so

.include <bsd.port.mk>
