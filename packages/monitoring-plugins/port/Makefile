PORTNAME=	monitoring-plugins
DISTVERSION=	2.4.0
CATEGORIES=	net-mgmt
MASTER_SITES=	DEBIAN
DISTNAME=	${PORTNAME}_${DISTVERSION}.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Nagios checks for ping, ssh, TCP ports and disk space
WWW=		https://www.monitoring-plugins.org/

LICENSE=	GPLv3+

USES=		gmake

GNU_CONFIGURE=	yes
CONFIGURE_ARGS=	--disable-dependency-tracking --disable-nls --libexecdir=${PREFIX}/libexec/nagios \
		--with-ping-command='/sbin/ping -n -t %d -c %d %s' --with-ping6-command='/sbin/ping -6 -n -t %d -c %d %s' \
		--without-dbi --without-ldap --without-libcurl --without-mysql --without-pgsql --without-radius \
		--without-gnutls --without-openssl --without-systemd --without-uriparser
MAKEFILE=	${FILESDIR}/GNUmakefile
MAKE_ARGS=	PLUGINS="${PLUGINS}"
WRKSRC=		${WRKDIR}/${PORTNAME}-${DISTVERSION}

PLUGINS=	check_disk check_dummy check_ping check_ssh check_tcp negate
PLIST_FILES=	${PLUGINS:S,^,libexec/nagios/,}

do-install:
	${MKDIR} ${STAGEDIR}${PREFIX}/libexec/nagios
	cd ${WRKSRC}/plugins && ${INSTALL_PROGRAM} ${PLUGINS} ${STAGEDIR}${PREFIX}/libexec/nagios

.include <bsd.port.mk>
