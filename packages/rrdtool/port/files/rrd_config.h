/* What configure would find on FreeBSD. */
#ifndef RRD_CONFIG_H
#define RRD_CONFIG_H

#define PACKAGE_VERSION "1.7.2"
#define NUMVERS 1.7002
#define STDC_HEADERS 1
#define TIME_WITH_SYS_TIME 1

#define HAVE_ASPRINTF 1
#define HAVE_CHDIR 1
#define HAVE_CHROOT 1
#define HAVE_CTYPE_H 1
#define HAVE_DIRENT_H 1
#define HAVE_ERRNO_H 1
#define HAVE_FCNTL_H 1
#define HAVE_FLOAT_H 1
#define HAVE_GETEUID 1
#define HAVE_GETRUSAGE 1
#define HAVE_GETTIMEOFDAY 1
#define HAVE_GETUID 1
#define HAVE_GLOB_H 1
#define HAVE_G_REGEX_NEW 1
#define HAVE_INTMAX_T 1
#define HAVE_INTTYPES_H 1
#define HAVE_ISFINITE 1
#define HAVE_ISINF 1
#define HAVE_ISNAN 1
#define HAVE_LIBGEN_H 1
#define HAVE_LOCALECONV 1
#define HAVE_LOCALE_H 1
#define HAVE_LONG_DOUBLE 1
#define HAVE_LONG_LONG_INT 1
#define HAVE_MADVISE 1
#define HAVE_MATH_H 1
#define HAVE_MMAP 1
#define HAVE_OPENDIR 1
#define HAVE_PTRDIFF_T 1
#define HAVE_READDIR 1
#define HAVE_ROUND 1
#define HAVE_SNPRINTF 1
#define HAVE_STDARG_H 1
#define HAVE_STDDEF_H 1
#define HAVE_STDINT_H 1
#define HAVE_STDIO_H 1
#define HAVE_STDLIB_H 1
#define HAVE_STRERROR_R 1
#define HAVE_STRFTIME 1
#define HAVE_STRNDUP 1
#define HAVE_SYS_MMAN_H 1
#define HAVE_SYS_PARAM_H 1
#define HAVE_SYS_RESOURCE_H 1
#define HAVE_SYS_STAT_H 1
#define HAVE_SYS_TIMES_H 1
#define HAVE_SYS_TIME_H 1
#define HAVE_SYS_TYPES_H 1
#define HAVE_TM_GMTOFF 1
#define HAVE_TZSET 1
#define HAVE_UINTMAX_T 1
#define HAVE_UINTPTR_T 1
#define HAVE_UNISTD_H 1
#define HAVE_UNSIGNED_LONG_LONG_INT 1
#define HAVE_VARIABLE_SIZE_ARRAYS 1
#define HAVE_VASPRINTF 1
#define HAVE_VA_COPY 1
#define HAVE_VSNPRINTF 1

#include "rrd_config_bottom.h"

#endif
