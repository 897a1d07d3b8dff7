# shellcheck shell=bash
# Debian's sources of binutils, glibc and GCC, each as a git repository with one commit.

# unpack NAME TARBALL [TAR OPTION...]
unpack() {
	rm -rf "$1"
	mkdir "$1"
	tar -xf "$2" -C "$1" --strip-components=1 --no-same-owner "${@:3}"
}

commit_release() {
	git -C "$1" init -q -b master
	# Compressing and packing would take longer than some of the builds.
	git -C "$1" config core.compression 0
	git -C "$1" config pack.window 0
	git -C "$1" config gc.auto 0
	git -C "$1" add -f .
	git -C "$1" commit -q -m "Import the release of $1"
	git -C "$1" tag release
}

import_binutils() {
	unpack binutils /usr/src/binutils/binutils-*.tar.xz --exclude={testsuite/*/*,'*.po',gold,gprofng}
	commit_release binutils
}

import_glibc() {
	unpack glibc /usr/src/glibc/glibc-*.tar.xz --exclude={ChangeLog.old,testdata}
	# No locales, character sets, manual or tests: configure has no option for that.
	sed -i -E '/^all-subdirs =/,/^$/s/\<(iconvdata|localedata|manual|po|support)\>//g' glibc/Makeconfig
	commit_release glibc
}

# Without other languages and the test suite, a checkout has a tenth of the files.
import_gcc() {
	rm -rf gcc
	mkdir gcc
	tar -xf /usr/src/gcc-12/gcc-12*.tar.xz -C gcc --strip-components=1 --no-same-owner \
		--exclude={'*.po','ChangeLog*','gcc/testsuite/[!s]*','gcc/testsuite/s[!e]*','libstdc++-v3/testsuite/[0-9]*'} \
		--exclude='gcc-*/gcc/'{ada,fortran,go,jit,objc,objcp} --exclude={gnattools,gotools} \
		--exclude=lib{ada,ffi,gfortran,go,objc,offloadmic,phobos,sanitizer}
	# Debian's tarball has empty manuals, which the build would compare with its sources.
	patch -s -d gcc -p2 </usr/src/gcc-12/debian/patches/gcc-gfdl-build.diff
	commit_release gcc
}
