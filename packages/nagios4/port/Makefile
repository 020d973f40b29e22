PORTNAME=	nagios
DISTVERSION=	4.4.6
CATEGORIES=	net-mgmt
MASTER_SITES=	DEBIAN/pool/main/n/nagios4
PKGNAMESUFFIX=	4
DISTNAME=	nagios4_${DISTVERSION}.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Host and service monitor, without its web interface
WWW=		https://www.nagios.org/

LICENSE=	GPLv2

RUN_DEPENDS=	${LOCALBASE}/libexec/nagios/check_ping:net-mgmt/monitoring-plugins

USES=		gmake perl5
USE_PERL5=	build
USE_RC_SUBR=	nagios

SPOOL=		/var/spool/nagios

# Only the web interface needs unzip and gd.
GNU_CONFIGURE=	yes
CONFIGURE_ARGS=	--sysconfdir=${ETCDIR} --libexecdir=${PREFIX}/libexec/nagios --localstatedir=${SPOOL} \
		--with-lockfile=${SPOOL}/nagios.lock --with-checkresult-dir=${SPOOL}/checkresults \
		--with-iobroker=poll --with-mail=/usr/bin/mail --disable-statusmap ac_cv_path_UNZIP=/usr/bin/unzip
WRKSRC=		${WRKDIR}/${PORTNAME}-${DISTVERSION}
BUILD_WRKSRC=	${WRKSRC}/base

USERS=		nagios
GROUPS=		nagios

SUB_LIST=	SPOOL=${SPOOL}
PLIST_SUB=	SPOOL=${SPOOL}

do-install:
	cd ${BUILD_WRKSRC} && ${INSTALL_PROGRAM} nagios nagiostats ${STAGEDIR}${PREFIX}/bin
	${MKDIR} ${STAGEDIR}${ETCDIR}/objects
.for sample in nagios resource
	${INSTALL_DATA} ${WRKSRC}/sample-config/${sample}.cfg ${STAGEDIR}${ETCDIR}/${sample}.cfg-sample
.endfor
.for sample in commands contacts localhost templates timeperiods
	${INSTALL_DATA} ${WRKSRC}/sample-config/template-object/${sample}.cfg ${STAGEDIR}${ETCDIR}/objects/${sample}.cfg-sample
.endfor

.include <bsd.port.mk>
