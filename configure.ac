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
AM_CONDITIONAL([CROSS_COMPILING], [test "$cross_compiling" = yes])

PKG_CHECK_MODULES([HOST], [glib-2.0 >= 2.68 jansson >= 2.13 sqlite3 >= 3.38 libgit2 >= 1.4.3
	libcurl >= 7.85 libdw libelf libarchive libzstd liblzma zlib libmicrohttpd gmime-3.0 >= 3.2.7])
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

AC_ARG_VAR([AGENT_CC], [C compiler for this machine's agent (default: CC)])
AC_ARG_VAR([AGENT_CFLAGS], [flags with which all agents are compiled and linked])
AC_ARG_WITH([agents], [AS_HELP_STRING([--with-agents=TRIPLETS],
	[also build an agent with each TRIPLET-gcc (default: aarch64-linux-gnu, if it is there)])])
: "${AGENT_CC:=$CC}"

# BISECT_IF_LINKS(COMMAND, IF-IT-LINKS-A-PROGRAM, IF-NOT)
AC_DEFUN([BISECT_IF_LINKS], [AC_LANG_CONFTEST([AC_LANG_PROGRAM([#include <linux/perf_event.h>])])
	AS_IF([$1 conftest.c -o conftest >&AS_MESSAGE_LOG_FD 2>&1], [$2], [$3])])

AS_IF([test -z "$AGENT_CFLAGS"], [
	AGENT_CFLAGS="-O2 -s -Wl,--gc-sections -Wl,--build-id"
	BISECT_IF_LINKS([$AGENT_CC -static], [AGENT_CFLAGS="$AGENT_CFLAGS -static"],
		[AC_MSG_WARN([there is no static libc, so agents need a libc like this one on their boards])])])

AS_CASE([$with_agents], [no], [triplets=], [''|yes], [triplets=aarch64-linux-gnu],
	[triplets=$(echo "$with_agents" | tr , ' ')])
for triplet in $triplets; do
	AC_MSG_CHECKING([whether $triplet-gcc can build an agent])
	agent=bisect-agent-${triplet%%-*}
	BISECT_IF_LINKS([$triplet-gcc $AGENT_CFLAGS], [AC_MSG_RESULT([yes])
		CROSS_AGENTS="$CROSS_AGENTS $agent"
		CROSS_COMPILERS="$CROSS_COMPILERS $agent=$triplet-gcc"], [AC_MSG_RESULT([no])
		test -z "$with_agents" || AC_MSG_ERROR([$triplet-gcc or its static libc is missing])])
done
AC_SUBST([CROSS_AGENTS])
AC_SUBST([CROSS_COMPILERS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
