AC_PREREQ([2.69])
AC_INIT([bisect], [1.0.0])
AC_CONFIG_SRCDIR([src/cli/main.c])
AC_CONFIG_AUX_DIR([build-aux])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_SYS_LARGEFILE
PKG_PROG_PKG_CONFIG

PKG_CHECK_MODULES([HOST], [glib-2.0 >= 2.68 jansson >= 2.13 sqlite3 >= 3.37 libgit2 >= 1.1
	libcurl libdw libelf libarchive libzstd liblzma zlib libmicrohttpd])
PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([HAVE_CMOCKA], [test "$have_cmocka" = yes])
AC_CHECK_LIB([Zydis], [ZydisDecoderDecodeInstruction], [HOST_LIBS="$HOST_LIBS -lZydis"],
	[AC_MSG_ERROR([Zydis 4 is missing (Debian: libzydis-dev)])])
AC_CHECK_LIB([iberty], [cplus_demangle], [HOST_LIBS="$HOST_LIBS -liberty"],
	[AC_MSG_ERROR([libiberty is missing (Debian: libiberty-dev)])])

WARNINGS="-Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes"
WARNINGS="$WARNINGS -Wwrite-strings -Wundef -Wvla -Wpointer-arith -Wno-missing-field-initializers"
AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [make compiler warnings errors])])
AS_IF([test "$enable_werror" = yes], [WARNINGS="$WARNINGS -Werror"])
AC_SUBST([WARNINGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
