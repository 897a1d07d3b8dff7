# shellcheck shell=bash
# Stand-ins for SPEC CPU and for the repositories of LLVM, GCC, binutils and glibc, behind the
# interfaces that jobs/ uses. Debian's cross tools do the real work. Source it after lib.sh.

stand_ins=$BISECT_SOURCE/tests/lab/stand-ins

# make_repository NAME BRANCH: three commits, of which the second changes the file `flags`.
make_repository() {
	git init -q -b "$2" "$1"
	case $1 in
	llvm) mkdir llvm/llvm && cp "$stand_ins"/{CMakeLists.txt,clang.in} llvm/llvm/ ;;
	*) install -m 755 "$stand_ins/configure" "$1/" ;;
	esac
	echo "$1" >"$1/project"
	: >"$1/flags"
	git -C "$1" add .
	git -C "$1" commit -q -m 'Start'
	echo -DREGRESS >"$1/flags"
	git -C "$1" commit -q -a -m 'Generate worse code'
	git -C "$1" commit -q --allow-empty -m 'Change nothing'
}

# make_spec SUITE: a tree beside the jobs, with a folder for each of their benchmarks.
make_spec() {
	local name root=jobs/$1 benchmarks=CPU tool=runcpu
	[ "$1" = cpu2017 ] || benchmarks=CPU2006 tool=runspec
	mkdir -p "$root/bin"
	install -m 755 "$stand_ins/runcpu" "$root/bin/$tool"
	install -m 755 "$stand_ins/specinvoke" "$root/bin/"
	cp "$stand_ins/program.c" "$root/"
	echo 'export SPEC=$PWD PATH=$PWD/bin:$PATH' >"$root/shrc"
	for name in $(jq -r '.benchmarks[].name' "jobs/gcc-$1-speed.json"); do
		name=$root/benchspec/$benchmarks/$name/data/train
		mkdir -p "$name/input" "$name/output"
		echo 1000000 >"$name/input/steps.in"
		echo 'mean 0.5' >"$name/output/steps.out"
	done
}
