# Installs from a clone and from the package, removes the checkout, and does the main job.
# bats file_tags=live

setup_file() {
	load ../common
	cd "$BATS_FILE_TMPDIR" || return
	export HOME=$PWD
	unset MAKEFLAGS MAKELEVEL
	git clone -q "$ROOT" checkout
	workload spin
	make -s -j"$(nproc)" -C checkout install dist deb DESTDIR="$PWD/staged" PREFIX=/opt/pd \
		CC=clang CFLAGS='-O1 -frecord-gcc-switches' LDFLAGS=-Wl,-rpath,/opt/pd/lib
	mv checkout/build/*.deb checkout/build/*.tar.gz .
	rm -rf checkout
}

setup() {
	load ../common
	PD_BUILD=/nonexistent enter_sandbox
	MADE=$BATS_FILE_TMPDIR
}

# does_the_main_job PREFIX
does_the_main_job() {
	PATH=$1/bin:$PATH
	same "$(command -v pd-hist)" "$1/bin/pd-hist"
	needs_recording
	pd-record -q -g -o perf.data -- "$MADE/spin"
	pd-cat perf.data | pd-resolve | pd-filter --dsos spin | pd-hist -s symbol --format tsv >rows
	same "$(sed -n 2p rows | cut -f5)" hot
	pd-buildids --with-hits perf.data | pd-archive >symbols.tar.gz
	has "$(pd-archive -t symbols.tar.gz)" "$MADE/spin"
	has "$(pd-flame perf.data)" '<title>hot ('
	pd-resolve perf.data | awk -f "$1/share/pd/pd.awk" -f <(echo 'END { exit NR < 10 }')
}

@test "make install honours PREFIX, DESTDIR, CC, CFLAGS and LDFLAGS" {
	cd "$MADE/staged/opt/pd"
	has "$(readelf -p .comment bin/pd-cat)" clang
	has "$(readelf -p .GCC.command.line bin/pd-cat)" -O1
	has "$(readelf -d bin/pd-cat)" /opt/pd/lib
	for name in pd-{record,cat,resolve,filter,hist,buildids,archive,flame,diff}; do
		ls "bin/$name" "share/man/man1/$name.1" "share/bash-completion/completions/$name" \
			"share/zsh/site-functions/_$name"
	done
	ls share/man/man5/pd-lines.5 share/man/man7/pd.7 share/pd/bats/load.bash
	grep /opt/pd/bin/pd-collect share/doc/pd/contrib/collect/pd-collect.service
}

@test "the installed commands do the main job without the checkout" {
	does_the_main_job "$MADE/staged/opt/pd"
}

@test "the package installs, with its dependencies met, and does the main job" {
	needs_root
	mkdir -p root database/{info,updates}
	cp /var/lib/dpkg/status database
	dpkg --admindir=database --instdir="$PWD/root" --log=dpkg.log --no-triggers -i "$MADE"/*.deb 2>/dev/null
	depends=$(dpkg-deb -f "$MADE"/*.deb Depends)
	readelf -d root/usr/bin/pd-{record,hist,archive} | grep -o 'lib[a-z]*\.so\.[0-9]*' | sort -u >needed
	while read -r library; do
		has "$depends" "$(dpkg -S "*/$(uname -m)-linux-gnu/$library" | cut -d: -f1 | sed -n 1p) "
	done <needed
	does_the_main_job "$PWD/root/usr"
}

@test "the tarball holds the tree, and make uninstall leaves no file" {
	tar xf "$MADE"/pd-*.tar.gz
	same "$(cd pd-* && find . -type f | cut -c3- | sort)" \
		"$(git -C "$BATS_TEST_DIRNAME/../.." ls-tree -r --name-only HEAD | sort)"
	cp -r "$MADE/staged" .
	make -s -C pd-* uninstall DESTDIR="$PWD/staged" PREFIX=/opt/pd
	same "$(find staged -type f)" ""
}
