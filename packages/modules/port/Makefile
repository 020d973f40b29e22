PORTNAME=	modules
DISTVERSION=	5.5.0
CATEGORIES=	sysutils
MASTER_SITES=	DEBIAN
DISTNAME=	${PORTNAME}_${DISTVERSION}.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Environment Modules, the command module
WWW=		https://modules.sourceforge.net/

LICENSE=	GPLv2+

BUILD_DEPENDS=	bash:shells/bash
RUN_DEPENDS=	tclsh8.6:lang/tcl86

USES=		gmake tar:xz

HAS_CONFIGURE=	yes
# The layout is that of sysutils/modules. The extension in C only saves time, and would need Tcl's headers.
CONFIGURE_ARGS=	--prefix=${MODULES_HOME} --mandir=${PREFIX}/share/man --disable-libtclenvmodules \
		--disable-set-binpath --disable-set-manpath --disable-doc-install --disable-vim-addons \
		--disable-nagelfar-addons --disable-example-modulefiles --with-tcl-linter= --with-logger= --with-pager=
# configure records where the build machine has these.
MAKE_ARGS=	TCLSH=${LOCALBASE}/bin/tclsh8.6 PS=/bin/ps BASENAME=/usr/bin/basename PYTHON=${LOCALBASE}/bin/python3
NO_ARCH=	yes

MODULES_HOME=	${PREFIX}/Modules/${DISTVERSION}
WRKSRC=		${WRKDIR}/${PORTNAME}-${DISTVERSION}

PLIST_FILES=	etc/profile.d/module.csh etc/profile.d/module.sh \
		share/man/man1/ml.1.gz share/man/man1/module.1.gz share/man/man5/modulefile.5.gz

# An image moves /usr/local/etc and so would rewrite a relative link, which pkg check then reports.
post-install:
	${MKDIR} ${STAGEDIR}${PREFIX}/etc/profile.d
.for shell in csh sh
	${LN} -s ${MODULES_HOME}/init/profile.${shell} ${STAGEDIR}${PREFIX}/etc/profile.d/module.${shell}
.endfor
	cd ${STAGEDIR}${PREFIX} && ${FIND} Modules ! -type d >>${TMPPLIST}

.include <bsd.port.mk>
