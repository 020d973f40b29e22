PKGNAMESUFFIX=	15-server
COMMENT=	Bacula's director and storage daemon, with an SQLite catalog

LIB_DEPENDS=	libbac-${DISTVERSION}.so:sysutils/bacula15-client

USES=		sqlite
USE_RC_SUBR=	bacula_dir bacula_sd
CONFIGURE_ARGS=	--enable-batch-insert --with-sqlite3=${LOCALBASE}

.include "${.CURDIR}/Makefile.common"

# The programs are linked with a libbaccats that does nothing, and run with the database's in its place.
do-install:
	${MKDIR} ${STAGEDIR}${ETCDIR} ${STAGEDIR}${DATADIR}
.for library in cats/libbaccats-sqlite3 cats/libbacsql stored/libbacsd
	${INSTALL_LIB} ${WRKSRC}/src/${library:H}/.libs/${library:T}-${DISTVERSION}.so ${STAGEDIR}${PREFIX}/lib
.endfor
	${LN} -s libbaccats-sqlite3-${DISTVERSION}.so ${STAGEDIR}${PREFIX}/lib/libbaccats-${DISTVERSION}.so
.for program in dird/bacula-dir stored/bacula-sd stored/bextract stored/bls
	${INSTALL_PROGRAM} ${WRKSRC}/src/${program:H}/.libs/${program:T} ${STAGEDIR}${PREFIX}/sbin
	${INSTALL_MAN} ${WRKSRC}/manpages/${program:T}.8 ${STAGEDIR}${PREFIX}/share/man/man8
.endfor
.for daemon in dird/bacula-dir stored/bacula-sd
	${INSTALL_DATA} ${WRKSRC}/src/${daemon}.conf ${STAGEDIR}${ETCDIR}/${daemon:T}.conf.sample
.endfor
.for script in make_sqlite3_tables update_sqlite3_tables
	${SED} 's|^bindir=.*|bindir=${LOCALBASE}/bin|' ${WRKSRC}/src/cats/${script} >${STAGEDIR}${DATADIR}/${script}
.endfor
	cd ${WRKSRC}/scripts && ${INSTALL_SCRIPT} disk-changer mtx-changer ${STAGEDIR}${DATADIR}
	${INSTALL_DATA} ${WRKSRC}/scripts/mtx-changer.conf ${STAGEDIR}${DATADIR}

.include <bsd.port.mk>
