# shellcheck shell=sh
# Shared by the scripts beside it, which start in a component's checkout.

# What to put before a compiler. Paths inside the checkout count as relative, so that a clean
# rebuild, or a build in another folder, finds what an earlier one compiled.
ccache=$(command -v ccache || true)
export CCACHE_BASEDIR="$PWD"

# The tools themselves are compiled by the host's compiler. Nobody debugs them here.
use_host_compiler() {
	export CC="${ccache:+$ccache }${CC:-cc}" CXX="${ccache:+$ccache }${CXX:-c++}"
	export CFLAGS="${CFLAGS:--O2}" CXXFLAGS="${CXXFLAGS:--O2}"
}

# configure_once OPTION...: in _build. From then on, make configures again when it has to.
# $CONFIGURE_OPTIONS come last, so they win.
configure_once() {
	[ ! -f configured ] || return 0
	# shellcheck disable=SC2086 # a list of options
	../configure "$@" ${CONFIGURE_OPTIONS:-}
	touch configured
}

parallel_make() {
	make -j"$(nproc)" MAKEINFO=true "$@"
}
