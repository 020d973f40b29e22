PKGNAMESUFFIX=	15-client
COMMENT=	Bacula's file daemon and console

USE_RC_SUBR=	bacula_fd
CONFIGURE_ARGS=	--enable-client-only

.include "${.CURDIR}/Makefile.common"

do-install:
	${MKDIR} ${STAGEDIR}${ETCDIR} ${STAGEDIR}${DATADIR}
.for library in lib/libbac lib/libbaccfg findlib/libbacfind
	${INSTALL_LIB} ${WRKSRC}/src/${library:H}/.libs/${library:T}-${DISTVERSION}.so ${STAGEDIR}${PREFIX}/lib
	${LN} -s ${library:T}-${DISTVERSION}.so ${STAGEDIR}${PREFIX}/lib/${library:T}.so
.endfor
.for program in filed/bacula-fd console/bconsole
	${INSTALL_PROGRAM} ${WRKSRC}/src/${program:H}/.libs/${program:T} ${STAGEDIR}${PREFIX}/sbin
	${INSTALL_DATA} ${WRKSRC}/src/${program}.conf ${STAGEDIR}${ETCDIR}/${program:T}.conf.sample
	${INSTALL_MAN} ${WRKSRC}/manpages/${program:T}.8 ${STAGEDIR}${PREFIX}/share/man/man8
.endfor
	${INSTALL_DATA} ${WRKSRC}/examples/sample-query.sql ${STAGEDIR}${DATADIR}/query.sql.sample

.include <bsd.port.mk>
