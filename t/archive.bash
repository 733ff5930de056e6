# What the suites of pd-archive, pd-buildids and the collector share. Load it after common.

# id_of BYTE: a build-id that repeats two hex digits.
id_of() {
	printf "$1%.0s" {1..20}
}

# library PATH ID [FLAG...]: a small shared object with DWARF, a static function and that build-id.
library() {
	mkdir -p "$(dirname "$1")"
	gcc -x c -g -O0 -shared -fPIC -nostdlib -Wl,-z,noseparate-code,--build-id="0x$2" -o "$1" \
		"${@:3}" - <<<'static int inner(int n) { return n * 3; }
			int outer(int n) { return inner(n) + 1; }'
}

# split_debug FILE: moves its symbols into FILE.debug, which only a debug link leads to.
split_debug() {
	objcopy --only-keep-debug "$1" "$1.debug"
	objcopy --strip-all --add-gnu-debuglink="$1.debug" "$1"
}

# entry ID [ROOT]: the path through which that build is looked up.
entry() {
	echo "${2:-$HOME/.debug}/.build-id/${1:0:2}/${1:2}"
}

# contents ROOT: every file with its checksum and every link with its target.
contents() (
	cd "$1" || return
	{
		find . -type f -exec cksum {} + | cut -d ' ' -f 1,3-
		find . ! -type f ! -type d -printf '%p -> %l\n'
	} | sort
)

# stored [ROOT]: the first two digits of each id that can be looked up, on one line.
stored() {
	find -L "${1:-$HOME/.debug}/.build-id" -mindepth 2 -maxdepth 2 ! -type l -printf '%P\n' |
		cut -c 1-2 | sort | xargs
}

# on_small_disk SIZE COMMAND...: runs it, or a function, with ./disk a file system of that size.
on_small_disk() {
	local as_root=()
	((EUID == 0)) || as_root=(--map-root-user)
	mkdir -p disk
	# shellcheck disable=SC2016
	unshare "${as_root[@]}" --mount bash -c "$(declare -f fail same has lacks entry stored "$2")"'
		mount -t tmpfs -o "size=$1" tmpfs disk && set -e && "${@:2}"' - "$@"
}

needs_small_disk() {
	must_be_live
	on_small_disk 4k true 2>/dev/null || skip "cannot mount a small file system here"
}
