# What each release stored still opens, and its command lines still give the same output and status.
# release/replay describes the files. Never rewrite a release's folder: a difference is a fault.

setup() {
	load common
	enter_sandbox
}

@test "the samples and command lines of every release hold" {
	for folder in "$ROOT"/t/release/*/; do
		"$ROOT/t/release/replay" "$folder"
	done
}

@test "replay shows each line whose output or status differs, and lets #event gain details" {
	mkdir samples
	cp "$ROOT/t/release/f35e47a/buildids.tar" samples
	tabs >samples/commands.txt <<-'EOF'
		$ echo new
		old
		? 0
		$ printf '#event\te\ttype=1\tlater=2\n'
		#event|e|type=1
		? 0
		$ printf '#event\te\ttype=12\n'
		#event|e|type=1
		? 0
		$ printf 'sample\te\tlater=2\n'
		sample|e
		? 0
		$ exit 3
		? 0
	EOF
	run -1 "$ROOT/t/release/replay" samples
	has "$output" $'$ echo new\n--- expected\n+++ actual\n@@ -1,2 +1,2 @@\n-old\n+new\n'
	has "$output" $'-? 0\n+? 3\n'
	lacks "$output" $'type=1\tlater'
	same "${lines[-1]}" '5 command lines, 4 differ'
}

# The checksums are those of the first release's exports, read in the same way.
# bats test_tags=slow
@test "a pprof export still holds the samples that the first release's did" {
	local samples=$ROOT/t/release/f35e47a
	mkdir .debug
	tar -C .debug --no-same-owner -xmf "$samples/buildids.tar"
	for expected in 'stacks 348554071 1472' 'two 4232046303 2597'; do
		pd-cat --format pprof -o out.pb.gz "$samples/${expected%% *}.data"
		same "$(pd-cat -F event,period,count,comm,pid,tid,ip,path,symbol,stack,stack_paths,stack_ips out.pb.gz | cksum)" \
			"${expected#* }"
	done
}
