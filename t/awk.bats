# share/pd.awk, with both mawk and gawk.
# shellcheck disable=SC2016 # the dollars are awk's

setup() {
	load common
	enter_sandbox
	tabs >line <<-'EOF'
		sample|812.000000001|0|7|8|e|6000000000|k|401e10|app|/app|c;d|a;b;c\x3bd|/app;;[kernel.kallsyms]|u:401e10;;k:ffffffff81000001|f.addr=1|addr=a=b|f.pid=9
	EOF
}

# prints PROGRAM EXPECTED: both awks print that for the file `line`.
prints() {
	echo "$1" >program.awk
	for awk in mawk gawk 'gawk --posix'; do
		run -0 env -S "$awk" -f "$ROOT/share/pd.awk" -f program.awk line
		same "$awk: $output" "$awk: $(tabs <<<"$2")"
	done
}

@test "fields have names, and the library prints nothing itself" {
	prints 'pd_is_sample() { print $TIME, $CPU, $PID, $TID, $EVENT, $PERIOD, $MODE, $IP, $COMM, $PATH, $SYMBOL }' \
		'812.000000001|0|7|8|e|6000000000|k|401e10|app|/app|c;d'
	prints '' ''
}

@test "name=value fields are found by name, f. being optional" {
	prints '{ print pd_get("addr"), pd_get("f.addr"), pd_get("pid"), pd_get("add") "", pd_find("no"), pd_count() }' \
		'a=b|1|9||0|1'
}

@test "pd_set changes or adds a field, and puts count first" {
	prints '{ pd_set("pid", 1); pd_set("new", "x"); pd_set("count", 4); print pd_count(), $16, $17, $19, $20 }' \
		'4|count=4|f.addr=1|f.pid=1|new=x'
}

@test "escapes are undone from left to right, and made again" {
	prints 'BEGIN { print pd_unescape("a\\\\tb\\x3b\\q\\x4\\"), pd_unescape("-") "", pd_unescape("\\x2d"), pd_unescape("x\\ty") }' \
		'a\tb;\q\x4\||-|x|y'
	prints 'BEGIN { print pd_escape("a\\t\t\n;\001é"), pd_escape("-"), pd_escape("") }' \
		'a\\t\t\n\x3b\x01é|\x2d|-'
}

@test "the three stack fields are split in step" {
	prints '{
		depth = pd_stack(names); pd_stack_paths(paths); pd_stack_ips(ips, modes)
		for (i = 1; i <= depth; i++) print names[i], paths[i], modes[i], ips[i]
		print ips[1] == 4010000000000
	}' 'a|/app|u|401e10
b|/app|u|
c\x3bd|[kernel.kallsyms]|k|ffffffff81000001
0'
	prints '{ print pd_through("a"), pd_through("c;d"), pd_through("c\\x3bd"), pd_through("a;b"), pd_through("c") }' \
		'1|1|1|0|0'
}

@test "paths and ips that an edit left out of step with the stack are not known" {
	prints '{ $STACK = "b;c"; print pd_stack_paths(paths), pd_stack_ips(ips, modes), (1 in paths) }' '0|0|0'
}

@test "a byte-order mark and CRLF are taken off" {
	sed -i 's/^/\xef\xbb\xbf/; s/$/\r/' line
	for LC_ALL in C C.UTF-8; do
		prints 'pd_is_sample() { pd_set("new", 1); print pd_get("pid") == "9", $(NF - 1), $NF }' '1|f.pid=9|new=1'
	done
}

@test "with no stack, the symbol is the stack" {
	prints '{ $STACK = $STACK_PATHS = $STACK_IPS = "-"
		print pd_stack(names), names[1], pd_stack_paths(paths), pd_stack_ips(ips, modes), pd_through("c;d")
		$SYMBOL = "-"; print pd_stack(names) }' $'1|c;d|0|0|1\n0'
}

@test "hex is converted, and compared to the last of 64 bits" {
	prints '{ print pd_integer(pd_hex($IP)), pd_hex("0xFF"), pd_compare_hex("ffffffff81000001", "ffffffff81000002"),
		pd_compare_hex("1e2", "100"), pd_compare_hex("0x00A", "a"), pd_compare_hex("ff", "100") }' \
		'4202000|255|-1|1|0|-1'
}

@test "computed times and periods keep their digits" {
	prints '{ print pd_integer($PERIOD + 1), pd_seconds($TIME + 1), $PERIOD + 1 }' \
		'6000000001|813.000000001|6000000001'
	echo '{ $TIME += 1; $PERIOD += 1; print }' >program.awk
	for awk in mawk gawk; do
		$awk -f "$ROOT/share/pd.awk" -f program.awk line >edited
		has "$(pd-cat --format json edited)" '"time":813.000000001,'
		has "$(pd-cat --format json edited)" '"period":6000000001,'
	done
}
