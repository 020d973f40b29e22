PKGNAMESUFFIX=	15-client
COMMENT=	PostgreSQL's library and clients, for Bacula's catalog

USE_LDCONFIG=	yes

PLIST_FILES=	bin/pg_dump bin/pg_isready bin/psql lib/libpq.so lib/libpq.so.5 \
		include/libpq-fe.h include/pg_config.h include/pg_config_ext.h include/pg_config_manual.h include/postgres_ext.h

.include "${.CURDIR}/Makefile.common"

do-install:
	cd ${WRKSRC}/src/bin && ${INSTALL_PROGRAM} pg_dump/pg_dump psql/psql scripts/pg_isready ${STAGEDIR}${PREFIX}/bin
	cd ${WRKSRC}/src && ${INSTALL_DATA} interfaces/libpq/libpq-fe.h include/pg_config_ext.h include/pg_config_manual.h include/postgres_ext.h ${STAGEDIR}${PREFIX}/include
# These two lines name the compiler.
	${SED} -E '/define (CONFIGURE_ARGS|PG_VERSION_STR) /d' ${WRKSRC}/src/include/pg_config.h >${STAGEDIR}${PREFIX}/include/pg_config.h
	${INSTALL_LIB} ${WRKSRC}/src/interfaces/libpq/libpq.so.5 ${STAGEDIR}${PREFIX}/lib
	${LN} -s libpq.so.5 ${STAGEDIR}${PREFIX}/lib/libpq.so

.include <bsd.port.mk>
