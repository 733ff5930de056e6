# Inputs that change while they are read, never end, or have a zeroed block.
# bats file_tags=slow

setup_file() {
	load common
	enter_sandbox
	fixture <<-'EOF'
		r = Recording()
		r.event("cpu-clock")
		r.comm(1, "app")
		for i in range(40000):
		    r.sample(0x1000, time=10 + i)
		r.write("all.data")
	EOF
	pd-cat all.data >all.pd
	pd-cat -q --format perf-script all.data >all.script
	seq -f 'main;function_%g 1' 100000 >all.folded
}

setup() {
	load common
	enter_sandbox
}

# while_read FORM COMMAND...: runs it once pd-cat has begun on `in`. Sets status; fills out and errors.
while_read() {
	cp "$BATS_FILE_TMPDIR/all.$1" in
	touch -d '1 hour ago' in
	rm -f pipe
	mkfifo pipe
	timeout 60 pd-cat in >pipe 2>errors &
	{ head -c 1 >/dev/null; "${@:2}"; cat >out; } <pipe
	status=0
	wait $! || status=$?
}

# fill BYTE OFFSET COUNT [FILE]: overwrites in place.
fill() {
	head -c "$3" /dev/zero | tr '\0' "$1" |
		dd of="${4:-in}" bs=64K seek="$2" oflag=seek_bytes conv=notrunc status=none
}

@test "a file that is overwritten while it is read fails, in every form" {
	for form in data pd script folded; do
		size=$(stat -c %s "$BATS_FILE_TMPDIR/all.$form")
		for change in "\\0 0 $size" "\\377 0 $size" "1 $((size - 5000)) 1" "\\n 0 $((size + 9))"; do
			read -ra how <<<"$change"
			while_read $form fill "${how[@]}"
			same "$form $change: $status" "$form $change: 1"
			has "$(cat errors)" 'pd-cat: in: the file changed while it was being read'
		done
	done
}

@test "compressed text that is overwritten is said to have changed" {
	gzip -1 <"$BATS_FILE_TMPDIR/all.folded" >"$BATS_FILE_TMPDIR/all.gz"
	while_read gz fill x 200000 100
	same "$status $(tail -1 errors)" '1 pd-cat: in: the file changed while it was being read'
}

@test "text that is cut at a line's end while it is read fails" {
	while_read folded truncate -s "$(head -90000 "$BATS_FILE_TMPDIR/all.folded" | wc -c)" in
	same "$status $(cat errors)" '1 pd-cat: in: the file changed while it was being read'
}

@test "a file may grow, go or be renamed over while it is read" {
	while_read folded sh -c 'echo "added 1" >>in'
	same "$status $(grep -c added out)" '0 1'
	for change in 'rm in' 'echo >new; mv new in'; do
		while_read data sh -c "$change"
		same "$status $(grep -c ^sample out)" '0 40000'
	done
}

@test "endless text is refused" {
	for line in y '' '# note' "$(printf 'wide%.0s' {1..999})"; do
		run -1 timeout 60 pd-hist < <(yes "$line")
		has "$output" 'this is neither perf.data nor any text that pd reads: gave up'
		run -1 timeout 60 pd-buildids < <(yes "$line")
	done
	run -3 timeout 60 pd-filter -S file://- "$BATS_FILE_TMPDIR/all.pd" < <(yes)
	has "$output" 'stopped reading'
}

@test "endless text after a profile ends it, and the profile counts" {
	pd-cat -b "$BATS_FILE_TMPDIR/all.data" | cat >pipe.data
	for file in "$BATS_FILE_TMPDIR"/all.{pd,script} pipe.data; do
		run -3 timeout 60 pd-hist -q -s comm < <(cat "$file"; yes)
		has "$output" 'stopped reading'
		has "$output" 'Samples: 40000 '
	done
	run -3 timeout 60 pd-hist -q --top 1 < <(cat "$BATS_FILE_TMPDIR/all.folded"; yes)
	has "$output" 'standard input:100000: stopped reading'
}

@test "a zeroed block is damage, wherever it lies" {
	for form in pd script folded; do
		size=$(stat -c %s "$BATS_FILE_TMPDIR/all.$form")
		for offset in 0 4096 409600 409633 409650 $((size - 4096)); do
			cp "$BATS_FILE_TMPDIR/all.$form" in
			fill '\0' $offset 4096
			run --separate-stderr pd-hist -q --top 1 in
			same "$form $offset: $status" "$form $offset: 3"
			has "$output" 'Samples: '
		done
	done
}

@test "a list with a zeroed block is not believed" {
	printf 'ma\0\0\0\0it\n' >names
	run -1 pd-filter -S file://names "$BATS_FILE_TMPDIR/all.pd"
	has "$output" 'names:1: the line holds NUL bytes'
	printf '%040d /a\n%040d /b\0\0\0\0c\n' 1 2 >builds
	run -3 --separate-stderr pd-buildids builds
	same "$output" "$(printf '%040d /a' 1)"
}
