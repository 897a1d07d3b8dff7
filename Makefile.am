# Each folder lists its own files in local.am.

AM_CPPFLAGS = -D_GNU_SOURCE -I$(top_srcdir)/src -I$(top_srcdir)/tests $(HOST_CFLAGS)
AM_CFLAGS = -std=c11 $(WARNINGS)
ARFLAGS = cr

bin_PROGRAMS = bisect
bisect_SOURCES =
bisect_LDADD = libbisect.a $(HOST_LIBS) -lm
noinst_LIBRARIES = libbisect.a
libbisect_a_SOURCES =
nodist_libbisect_a_SOURCES =

check_PROGRAMS =
EXTRA_PROGRAMS =
TESTS =
UNIT_TESTS =
SCRIPT_TESTS =
CLEANFILES =
EXTRA_DIST = LICENSE README.md src/embed.sh

# In a rule for a generated C file: $(EMBED) TABLE_NAME FILE... >$@
EMBED = $(SHELL) $(top_srcdir)/src/embed.sh

# A folder of src/ uses only those before it here, which contrib/circles checks.
include src/sys/local.am
include src/state/local.am
include src/stats/local.am
include src/compare/local.am
include src/search/local.am
include src/elf/local.am
include src/wire/local.am
include src/agent/local.am
include src/code/local.am
include src/passes/local.am
include src/profile/local.am
include src/score/local.am
include src/board/local.am
include src/job/local.am
include src/repo/local.am
include src/store/local.am
include src/build/local.am
include src/render/local.am
include src/manifest/local.am
include src/report/local.am
include src/mail/local.am
include src/forge/local.am
include src/scheduler/local.am
include src/hunt/local.am
include src/notify/local.am
include src/review/local.am
include src/actions/local.am
include src/reproduce/local.am
include src/doctor/local.am
include src/export/local.am
include src/web/local.am
include src/demo/local.am
include src/cli/local.am
include tests/local.am
include tests/fuzz/local.am
include tests/sim/local.am
include tests/trials/local.am
include docs/local.am
include docs/man/local.am
include contrib/local.am
include jobs/local.am
