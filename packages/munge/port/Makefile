PORTNAME=	munge
DISTVERSION=	0.5.18
CATEGORIES=	security
MASTER_SITES=	DEBIAN
DISTNAME=	${PORTNAME}_${DISTVERSION}.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Credentials that prove who a user is across a cluster
WWW=		https://dun.github.io/munge/

LICENSE=	GPLv3+ LGPL3+
LICENSE_COMB=	multi

USES=		autoreconf libtool ssl
USE_LDCONFIG=	yes
USE_RC_SUBR=	munged

GNU_CONFIGURE=	yes
CONFIGURE_ARGS=	--disable-static --localstatedir=/var --with-crypto-lib=openssl --with-openssl-prefix \
		--with-logrotateddir=no --with-pkgconfigdir=no --with-sysconfigdir=no \
		--with-systemdsysusersdir=no --with-systemdunitdir=no --with-sysvinitddir=no
WRKSRC=		${WRKDIR}/${PORTNAME}-${PORTNAME}-${DISTVERSION}

PLIST_FILES=	bin/munge bin/remunge bin/unmunge include/munge.h \
		lib/libmunge.so lib/libmunge.so.2 lib/libmunge.so.2.0.1 sbin/munged sbin/mungekey \
		share/man/man1/munge.1.gz share/man/man1/remunge.1.gz share/man/man1/unmunge.1.gz \
		share/man/man7/munge.7.gz share/man/man8/munged.8.gz share/man/man8/mungekey.8.gz

# The rc script makes the directories, since a node's /var starts empty.
post-install:
	${RM} -r ${STAGEDIR}/var ${STAGEDIR}${PREFIX}/etc/munge ${STAGEDIR}${PREFIX}/share/man/man3

.include <bsd.port.mk>
