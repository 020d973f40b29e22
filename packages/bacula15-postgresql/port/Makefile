PKGNAMESUFFIX=	15-postgresql
COMMENT=	PostgreSQL driver for Bacula's director

RUN_DEPENDS=	bacula-dir:sysutils/bacula15-server

USES=		pgsql
CONFIGURE_ARGS=	--enable-batch-insert --with-postgresql=${LOCALBASE}
ALL_TARGET=	libbaccats-postgresql.la
BUILD_WRKSRC=	${WRKSRC}/src/cats

PLIST_FILES=	lib/libbaccats-postgresql-${DISTVERSION}.so %%DATADIR%%/make_postgresql_tables

.include "${.CURDIR}/Makefile.common"

MAKEFILE=	Makefile

do-install:
	${MKDIR} ${STAGEDIR}${DATADIR}
	${INSTALL_LIB} ${BUILD_WRKSRC}/.libs/libbaccats-postgresql-${DISTVERSION}.so ${STAGEDIR}${PREFIX}/lib
	${SED} 's|^bindir=.*|bindir=${LOCALBASE}/bin|' ${BUILD_WRKSRC}/make_postgresql_tables >${STAGEDIR}${DATADIR}/make_postgresql_tables

.include <bsd.port.mk>
