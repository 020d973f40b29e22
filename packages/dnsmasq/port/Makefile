PORTNAME=	dnsmasq
DISTVERSION=	2.90
CATEGORIES=	dns
MASTER_SITES=	DEBIAN
DISTNAME=	${PORTNAME}_${DISTVERSION}.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Lightweight DNS forwarder, DHCP and TFTP server
WWW=		https://thekelleys.org.uk/dnsmasq/doc.html

LICENSE=	GPLv2

USES=		gmake tar:xz
USE_RC_SUBR=	dnsmasq

# Without NO_IPSET, FreeBSD builds need pf's headers, which not every base system has.
MAKE_ARGS=	COPTS=-DNO_IPSET
WRKSRC=		${WRKDIR}/${PORTNAME}-${DISTVERSION}

PLIST_FILES=	sbin/dnsmasq \
		share/man/man8/dnsmasq.8.gz \
		"@sample etc/dnsmasq.conf.sample"

do-install:
	${INSTALL_PROGRAM} ${WRKSRC}/src/dnsmasq ${STAGEDIR}${PREFIX}/sbin
	${INSTALL_MAN} ${WRKSRC}/man/dnsmasq.8 ${STAGEDIR}${PREFIX}/share/man/man8
	${INSTALL_DATA} ${WRKSRC}/dnsmasq.conf.example ${STAGEDIR}${PREFIX}/etc/dnsmasq.conf.sample

.include <bsd.port.mk>
