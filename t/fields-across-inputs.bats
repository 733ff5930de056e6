#!/usr/bin/env bats
# One question about fields has one answer, whatever the input's format and the samples before.
# bats file_tags=slow

setup() {
	load common
	load report
	enter_sandbox
}

# script EVENT TEXT: a tracepoint's line, as perf script prints it.
script() {
	printf '%16s    42 [001]     1.000001: %s: %s\n' app "$1" "$2"
}

@test "a system call's result in the text of perf script is f.ret, with its sign" {
	{
		script syscalls:sys_exit_read 0x340
		script syscalls:sys_exit_openat 0xfffffffffffffffe
		script raw_syscalls:sys_exit 'NR 257 = -13'
		script probe:other 0xffffffffffffffff
	} >in
	is "$(pd-cat -F f.id,f.ret in)" <<<$'-|832\n-|-2\n257|-13\n-|-'
	same "$(pd-cat -F f.ret --where 'f.ret < 0' in)" $'-2\n-13'
}

@test "a field that the input lacks is never suggested, and a far one is not a guess" {
	sample more=f.fd=3 | stream >in
	run -3 pd-cat -F f.rxw in
	lacks "$output" "'raw'"
	lacks "$output" 'did you mean'
	sample more=weight=3 | stream >in
	run -3 pd-cat -F wieght in
	has "$output" "did you mean 'weight'?"
}

@test "JSON gives each sample's own values, where they repeat and where they do not" {
	stream >in <<-'.'
		sample|1|0|1|1|e|1|k|0|app|/a|f|a;f|-|-|n=1
		sample|1|-|1|1|e|1|k|-|app|/a|g|b;g|-|-|n=x
		sample|1|0|1|1|e|1|k|0|app|/a|g|c;g|-|-
	.
	same "$(pd-cat -F cpu,ip,symbol,stack,n --format json in)" \
		'{"cpu":0,"ip":"0","symbol":"f","stack":["a","f"],"n":1}
{"cpu":null,"ip":null,"symbol":"g","stack":["b","g"],"n":"x"}
{"cpu":0,"ip":"0","symbol":"g","stack":["c","g"],"n":null}'
}

@test "a sample with no frame left has an unknown source line, not a missing one" {
	sample stack='main;parse' | stream | pd-filter -q --keep-frames nothing >in
	run -0 --separate-stderr pd-hist --format tsv -s symbol,srcline in
	same "$(cut -f 5- <<<"${lines[1]}")" $'[other]\t[unknown]'
}

@test "messages before the text of perf script are named, and its samples are read" {
	{
		echo 'Failed to open /lib/a.so, continuing without symbols'
		printf 'Warning:\nProcessed 12 events and lost 1 chunks!\n\n'
		script syscalls:sys_exit_read 0x1
		script syscalls:sys_exit_read 0x2
	} >in
	run -3 --separate-stderr pd-cat -F f.ret in
	same "$output" $'1\n2'
	has "$stderr" 'in:1: this is neither a sample nor a frame'
	head -n 4 in >messages
	run -1 pd-cat messages
}
