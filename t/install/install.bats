# Installs from a clone and from the package, removes the checkout, and does the main job.
# bats file_tags=live

DIRECTORIES=(prefix=/p bindir=/b datadir=/d mandir=/m docdir=/doc bashcompdir=/bash zshcompdir=/zsh)

setup_file() {
	load ../common
	cd "$BATS_FILE_TMPDIR" || return
	export HOME=$PWD
	unset MAKEFLAGS MAKELEVEL
	git clone -q "file://$ROOT" checkout
	workload spin
	cd checkout || return
	make -j"$(nproc)" dist deb CC=clang CPPFLAGS=-DFROM_CPPFLAGS CFLAGS='-O1 -frecord-gcc-switches' \
		LDFLAGS=-Wl,--defsym=from_ldflags=1 LDLIBS=-Wl,--defsym=from_ldlibs=1 >../printed
	# These install the package's build, which saves compiling everything again.
	make install BUILD=build/hardened DESTDIR="$HOME/staged" PREFIX=/opt/pd
	make install BUILD=build/hardened DESTDIR="$HOME/with space" "${DIRECTORIES[@]}"
	cd ..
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

@test "a whole build prints only its result" {
	same "$(<"$MADE/printed")" "The package is build/$(basename "$MADE"/*.deb)"
}

@test "the build honours CC, CPPFLAGS, CFLAGS, LDFLAGS and LDLIBS" {
	program=$MADE/staged/opt/pd/bin/pd-cat
	has "$(readelf -p .comment "$program")" clang
	readelf -p .GCC.command.line "$program" | grep -c 'FROM_CPPFLAGS.* -O1'
	same "$(nm "$program" | grep -o 'from_ld.*' | xargs)" "from_ldflags from_ldlibs"
}

@test "make install honours PREFIX and DESTDIR" {
	cd "$MADE/staged/opt/pd"
	for name in pd-{record,cat,resolve,filter,hist,buildids,archive,flame,diff}; do
		ls "bin/$name" "share/man/man1/$name.1" "share/bash-completion/completions/$name" \
			"share/zsh/site-functions/_$name"
	done
	ls share/man/man5/pd-lines.5 share/man/man7/pd.7 share/pd/bats/load.bash
	grep /opt/pd/bin/pd-collect share/doc/pd/contrib/collect/pd-collect.service
}

@test "make install honours the variable for each directory" {
	cd "$MADE/with space"
	same "$(echo *)" "b bash d doc m zsh"
	ls b/pd-hist bash/pd-hist d/pd/pd.awk doc/README.md m/man1/pd-hist.1 zsh/_pd-hist
	grep ExecStart=/b/pd-collect doc/contrib/collect/pd-collect.service
}

@test "every guide is installed" {
	same "$(cd "$MADE/staged/opt/pd/share/doc/pd" && find doc -name '*.md' | sort)" \
		"$(git -C "$ROOT" ls-tree -r --name-only HEAD doc | grep '\.md$' | sort)"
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

@test "the package is hardened, has true checksums, and keeps its documents under its own name" {
	dpkg-deb -R "$MADE"/*.deb root
	cd root
	md5sum --quiet -c DEBIAN/md5sums
	same "$(cut -c 35- DEBIAN/md5sums)" "$(find usr -type f | sort)"
	same "$(ls usr/share/doc)" pd-tools
	has "$(readelf -d usr/bin/pd-hist)" 'Flags: NOW PIE'
	# Symbols such as __stack_chk_fail prove nothing, since Debian's libiberty.a brings them in.
	flags=$(readelf -p .GCC.command.line usr/bin/pd-hist)
	has "$flags" -fstack-protector-strong
	has "$flags" _FORTIFY_SOURCE=
}

@test "lintian asks only for a licence and a maintainer" {
	# Its spelling check takes bytes of machine code for words.
	lintian --allow-root --display-info --suppress-tags spelling-error-in-binary --fail-on none \
		"$MADE"/*.deb >complaints
	same "$(grep -vE ' (bogus-mail-host|root-in-contact)' complaints)" "E: pd-tools: no-copyright-file"
}

@test "the tarball holds the tree, and make uninstall leaves no file" {
	tar xf "$MADE"/pd-*.tar.gz
	same "$(cd pd-* && find . -type f | cut -c3- | sort)" \
		"$(git -C "$BATS_TEST_DIRNAME/../.." ls-tree -r --name-only HEAD | sort)"
	cp -r "$MADE/staged" .
	make -s -C pd-* uninstall DESTDIR="$PWD/staged" PREFIX=/opt/pd
	cp -r "$MADE/with space" .
	make -s -C pd-* uninstall DESTDIR="$PWD/with space" "${DIRECTORIES[@]}"
	same "$(find staged "with space" -type f)" ""
}
