PORTNAME=	gridengine
DISTVERSION=	8.1.9
PORTREVISION=	4
CATEGORIES=	sysutils parallel
MASTER_SITES=	DEBIAN
DISTNAME=	${PORTNAME}_${DISTVERSION}+dfsg.orig

MAINTAINER=	ports@FreeBSD.org
COMMENT=	Son of Grid Engine, a batch scheduler for compute clusters
WWW=		https://arc.liv.ac.uk/trac/SGE

LICENSE=	SISSL
LICENSE_NAME=	Sun Industry Standards Source License 1.2
LICENSE_FILE=	${WRKSRC}/LICENCES/SISSL
LICENSE_PERMS=	dist-mirror dist-sell pkg-mirror pkg-sell auto-accept

ONLY_FOR_ARCHS=	aarch64 amd64
ONLY_FOR_ARCHS_REASON=	the build settings assume a 64-bit target

LIB_DEPENDS=	libmunge.so:security/munge

USES=		gmake localbase:ldflags
USE_LDCONFIG=	yes
USE_RC_SUBR=	sge_execd sge_qmaster

MAKEFILE=	GNUmakefile
MAKE_ARGS=	SGE_ARCH=${SGE_ARCH} SGE_ROOT=${SGE_ROOT} \
		PROGRAMS="${CLIENTS} ${DAEMONS} ${UTILITIES} ${DRMAA}"

WRKSRC=		${WRKDIR}/sge-${DISTVERSION}
BUILD_WRKSRC=	${WRKSRC}/source/build

SUB_FILES=	bootstrap pkg-message
SUB_LIST=	SGE_ARCH=${SGE_ARCH} SGE_ROOT=${SGE_ROOT}

USERS=		sgeadmin
GROUPS=		sgeadmin

PLIST_SUB=	SGE_ARCH=${SGE_ARCH}

# MPI launchers run $SGE_ROOT/bin/$ARC/qrsh, so upstream's layout stays.
SGE_ROOT=	${PREFIX}/sge
SGE_ARCH=	fbsd-${ARCH:S/aarch64/arm64/}
STAGED_ROOT=	${STAGEDIR}${SGE_ROOT}
STAGED_MAN=	${STAGEDIR}${PREFIX}/share/man

CLIENTS=	qacct qalter qconf qdel qhost qmod qping qquota qrdel qrstat \
		qrsub qsh qstat qsub
CLIENT_LINKS=	qalter qhold qalter qresub qalter qrls qsh qlogin qsh qrsh \
		qstat qselect
DAEMONS=	sge_execd sge_qmaster sge_shadowd sge_shepherd
UTILITIES=	gethostbyaddr gethostbyname gethostname loadcheck qrsh_starter \
		spooldefaults spoolinit
DRMAA=		libdrmaa.so.1.0
MANUALS=	qacct.1 qconf.1 qdel.1 qhold.1 qhost.1 qmod.1 qping.1 qquota.1 \
		qrdel.1 qrls.1 qrstat.1 qrsub.1 qselect.1 qstat.1 sge_intro.1 \
		submit.1 access_list.5 accounting.5 bootstrap.5 complex.5 \
		host_aliases.5 host_conf.5 hostgroup.5 queue_conf.5 \
		sched_conf.5 sge_conf.5 sge_pe.5 sge_priority.5 sge_request.5 \
		sge_resource_quota.5 sge_types.5 share_tree.5 sge_execd.8 \
		sge_qmaster.8 sge_shadowd.8 sge_shepherd.8
MANUAL_WORDS=	-e 's/xxQS_NAMExx/Grid Engine/g' -e 's/xxQS_NAME_Sxx/SGE/g' \
		-e 's/xxqs_name_sxx/sge/g' -e 's/xxRELxx/SGE ${DISTVERSION}/g'

post-patch:
	cd ${WRKSRC}/source && ${SH} scripts/zerodepend
	${MKDIR} ${BUILD_WRKSRC}
	${CP} ${FILESDIR}/GNUmakefile ${BUILD_WRKSRC}
	${TOUCH} ${BUILD_WRKSRC}/sge_config.h \
		${WRKSRC}/source/libs/spool/flatfile/sge_spooling_flatfile_scanner.c

post-build:
	${CC} ${CFLAGS} -Wall -Wextra -o ${BUILD_WRKSRC}/job-jail \
		${FILESDIR}/job-jail.c ${FILESDIR}/jail-plan.c ${LDFLAGS} -ljail

do-install:
	${MKDIR} ${STAGED_ROOT}/bin/${SGE_ARCH} ${STAGED_ROOT}/utilbin/${SGE_ARCH} \
		${STAGED_ROOT}/util/resources
	cd ${BUILD_WRKSRC} && \
		${INSTALL_PROGRAM} ${CLIENTS} ${DAEMONS} ${STAGED_ROOT}/bin/${SGE_ARCH} && \
		${INSTALL_PROGRAM} ${UTILITIES} job-jail ${STAGED_ROOT}/utilbin/${SGE_ARCH}
.for client link in ${CLIENT_LINKS}
	${LN} -s ${client} ${STAGED_ROOT}/bin/${SGE_ARCH}/${link}
.endfor
.for command in ${CLIENTS} ${CLIENT_LINKS}
	${LN} -sf ../sge/bin/${SGE_ARCH}/${command} ${STAGEDIR}${PREFIX}/bin
.endfor
	${INSTALL_LIB} ${BUILD_WRKSRC}/${DRMAA} ${STAGEDIR}${PREFIX}/lib/libdrmaa.so.1
	${LN} -s libdrmaa.so.1 ${STAGEDIR}${PREFIX}/lib/libdrmaa.so
	${INSTALL_DATA} ${WRKSRC}/source/libs/japi/drmaa.h ${STAGEDIR}${PREFIX}/include
	${LN} -s /var/db/sge/default ${STAGED_ROOT}/default
	${INSTALL_SCRIPT} ${WRKSRC}/source/dist/util/arch ${STAGED_ROOT}/util
	${TOUCH} ${STAGED_ROOT}/util/shepherd-knows-jails ${STAGED_ROOT}/util/execd-charges-slots
	${INSTALL_DATA} ${WRKDIR}/bootstrap ${FILESDIR}/configuration ${STAGED_ROOT}/util/resources
.for folder in centry usersets
	${MKDIR} ${STAGED_ROOT}/util/resources/${folder}
	${INSTALL_DATA} ${WRKSRC}/source/dist/util/resources/${folder}/* \
		${STAGED_ROOT}/util/resources/${folder}
.endfor
.for page in ${MANUALS}
	${SED} ${MANUAL_WORDS} ${WRKSRC}/doc/man/man${page:E}/${page} \
		>${STAGED_MAN}/man${page:E}/${page}
.endfor
.for command in qalter qlogin qresub qrsh qsh qsub
	${CP} ${STAGED_MAN}/man1/submit.1 ${STAGED_MAN}/man1/${command}.1
.endfor

.include <bsd.port.mk>
