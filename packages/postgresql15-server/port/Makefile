PKGNAMESUFFIX=	15-server
COMMENT=	PostgreSQL's server, for Bacula's catalog

LIB_DEPENDS=	libpq.so.5:databases/postgresql15-client

USE_RC_SUBR=	postgresql
USERS=		postgres
GROUPS=		postgres

.include "${.CURDIR}/Makefile.common"

post-install:
	cd ${STAGEDIR}${PREFIX} && find bin lib share ! -type d | sort >>${TMPPLIST}
	echo '@dir(postgres,postgres,755) /var/db/postgres' >>${TMPPLIST}

.include <bsd.port.mk>
