#!/usr/bin/env bats
# Every field in every place that takes one; --weight, --order and the choice of events.

setup() {
	load common
	load report
	enter_sandbox
}

calls() {
	stream <<-'.'
		#event|sys:read|type=2|addresses=buf|texts=name
		sample|1|0|1|1|sys:read|1|k|ff|app|/a|f|-|-|-|f.fd=10|f.buf=1000|f.count=100|f.name=42
		sample|2|0|1|1|sys:read|1|k|ff|app|/a|f|-|-|-|f.fd=9|f.buf=9a|f.count=5|f.name=x
		sample|3|0|1|1|sys:read|1|k|ff|app|/a|f|-|-|-|f.fd=10|f.buf=1000|f.count=20|f.name=42
		sample|4|0|1|1|sys:read|1|k|ff|app|/a|f|-|-|-|f.fd=-1|f.buf=b|f.count=0|f.name=x
	.
}

# bats test_tags=slow
@test "each listed field gives one value by -F, JSON, -s, totals and --where" {
	{
		echo '#info|hostname|web1'
		echo 'comm|0|0|10|10|app|ppid=9|argv=app -v'
		sample stack='main;parse' paths='/bin/app;/lib/a.so' path=/lib/a.so \
			more='addr=7f|f.state=2|mine=x y|srcline=a.c:3|stack_srclines=m.c:1;a.c:3'
	} | stream >in
	# These need a program: see source-lines.bats and memory.bats. dates.bats has date,
	# which -s counts in steps, and buildid.
	pd-cat --list-fields in | cut -f 1,2 | grep -Ev '^(file_ip|symoff|inlined|date|buildid|\w+_daddr)\s' >fields
	has " $(cut -f 1 fields | xargs) " ' count sample_period ppid argv host input dcacheline addr f.state mine '
	while read -r field _; do
		value=$(pd-cat -F "$field" in)
		[[ $value != - ]] || fail "$field is missing"
		pd-cat -F "$field" --format json in | jq -e --arg field "$field" '.[$field] != null'
		same "$(pd-cat -F pid --where "$field ~ \"^$value\$\"" in)" 10
		[[ $field != event ]] || continue
		same "$(pd-hist --format tsv -s "$field" in | sed -n 2p | cut -f 5)" "$value"
		pd-hist --format lines -s "$field" in >totals
		same "$(pd-hist --format json -s "$field" totals totals | jq -c '[.samples, .[keys_unsorted[-1]]]')" \
			"$(pd-hist --format json -s "$field" in in | jq -c '[.samples, .[keys_unsorted[-1]]]')"
	done <fields
}

@test "each built-in field is in the manual and in the completions" {
	pd-cat --list-fields >fields
	(($(wc -l <fields) > 30))
	manual=$(cat "$ROOT"/doc/man/pd-{fields.7,lines.5}.scd)
	for flag in 'cat -F' 'hist -s' 'diff -s' 'hist --weight' 'filter --where'; do
		same "$(grep -oP "^\t${flag#* }\) words='\K[^']*" "$PD_BUILD/bash/pd-${flag% *}" | sed 's/ parent$//')" \
			"$(cut -f 1 fields | xargs)"
	done
	while IFS=$'\t' read -r field type meaning; do
		has "$manual" "*$field*"
		has ' text number address time list ' " $type "
		[ "$meaning" ]
	done <fields
}

@test "--list-fields gives the input's own fields their types" {
	is "$(calls | sed '/^sample/s/$/\tlat=1.5/' | pd-cat --list-fields - | tail -n 5)" <<-'.'
		f.fd|number|a tracepoint's field of sys:read
		f.buf|address|a tracepoint's field of sys:read
		f.count|number|a tracepoint's field of sys:read
		f.name|text|a tracepoint's field of sys:read
		lat|number|the input's own field of sys:read
	.
}

@test "a recording declares which of a tracepoint's fields are addresses and text" {
	fixture <<-'.'
		r = Recording()
		r.event("a:b", type=TRACEPOINT, config=7, sample_type=BASIC | RAW)
		r.tracepoint(7, "a:b", [("void * buf", 8), ("char name[8]", 8), ("int n", 4)])
		r.sample(1, raw=bytes(8) + r.pack("Q8si", 0x1000, b"42", -3))
		r.write("in.data")
	.
	expected='{"buf":"1000","name":"42","n":-3}'
	same "$(pd-cat -F buf,name,n --format json --where 'buf == 4096' in.data)" "$expected"
	same "$(pd-cat in.data | pd-cat -F buf,name,n --format json --where 'buf == 4096')" "$expected"
	same "$(pd-hist --format lines -s buf in.data | pd-cat -F buf --where 'buf == 0x1000')" 1000
}

@test "-F takes --header, and in JSON numbers are numbers" {
	sample stack='a;b' cpu=- more='f.ret=-2|big=18446744073709551615|id=007|lat=1.5e-05|addr=10' | stream >in
	is "$(pd-cat -F pid,sym,cpu --header in)" <<<$'pid|symbol|cpu\n10|b|-'
	same "$(pd-cat -F time,cpu,ip,stack,ret,big,id,lat,addr --format json in)" \
		'{"time":1.000000000,"cpu":null,"ip":"1000","stack":["a","b"],"ret":-2,"big":18446744073709551615,"id":"007","lat":1.5e-05,"addr":"10"}'
	run -2 pd-cat --header in
	run -2 pd-cat -F pid --header --format json in
	run -2 pd-cat -F pid --format pprof in
}

@test "the input's own field keeps its name, but for those that were always built in" {
	sample more='srcfile=mine|f.stack_modes=7|f.pid=99|comm=other|srcline=a.c:1' | stream >in
	is "$(pd-cat -F srcfile,stack_modes,pid,f.pid,comm --where 'srcfile == "mine"' in)" <<<'mine|7|10|99|app'
	is "$(pd-hist --format lines -s srcfile,stack_modes in | pd-hist --format tsv -s srcfile,stack_modes | cut -f 5-)" \
		<<<$'srcfile|stack_modes\nmine|7'
	same "$(sample more='srcline=a.c:1' | stream | pd-cat -F srcfile)" a.c
}

@test "an unknown name suggests the nearest, and only totals are still written" {
	calls >in
	for case in 'sybmol symbol' 'f.cuont f.count' 'Comm comm' 'fdd f.fd'; do
		run -3 --separate-stderr pd-hist -s "comm,${case% *}" in
		same "$output" ''
		has "$stderr" "did you mean '${case#* }'?"
	done
	run -3 --separate-stderr pd-diff -s dos in in
	same "$output" ''
	run -3 pd-cat -F srcfle in
	has "$output" "did you mean 'srcfile'?"
	run -3 --separate-stderr pd-hist --format lines -s comm,colour in
	has "$output" count=4
}

@test "--weight sums a field, in reports, totals, comparisons and graphs" {
	calls >in
	expected=$'96.00|2|120|10\n4.00|1|5|9\n0.00|1|0|-1'
	is "$(pd-hist --format tsv --weight f.count -s f.fd in | tail -n +2 | cut -f 2-)" <<<"$expected"
	has "$(pd-hist --weight count -s fd in)" '# Total count: 125'
	pd-hist --format lines --weight f.count -s f.fd in >summed
	pd-hist --format lines -s f.fd,f.count in >by-value
	for again in '--weight f.count summed' summed '--weight count by-value'; do
		# shellcheck disable=SC2086 # several words
		is "$(pd-hist --format tsv -s f.fd $again | tail -n +2 | cut -f 2-)" <<<"$expected"
	done
	has "$(pd-diff --weight f.count -s f.fd summed in)" "f.count 125, in in"
	has "$(pd-flame --weight f.count in)" 'all (4 samples, 125 f.count, 100.00%)'
	run -3 pd-hist -s f.fd summed in
	has "$output" 'weighted by a different field'
	run -3 pd-diff -s f.fd summed in
}

@test "--weight says what it cannot sum" {
	{ sample more=n=4 && sample more=n=0.6 && sample; } | stream >in
	run -0 pd-hist --weight n in
	has "$output" '1 of 3 samples have no n'
	has "$output" 'in 1 of 3 samples n was rounded'
	has "$output" '# Total n: 5'
	{ sample more=n=4 && sample more=n=-1 && sample more=n=abc; } | stream >in
	run -3 pd-hist --weight n in
	has "$output" 'in 2 of 3 samples n is not a number from 0 to 2^64'
	run -0 pd-hist --weight n --where 'n >= 0' in
	has "$output" $'# Total n: 4\n# Filtered out: 2 samples\n'
	run -3 pd-hist --weight m in
	same "$output" "pd-hist: --weight: no sample has the field 'm'; did you mean 'n'?"
}

@test "--order key sorts numbers, addresses and times by value" {
	keys() { pd-hist --format tsv --order key "$@" | tail -n +2 | cut -f 5- | tr '\t' , | xargs; }
	calls >in
	same "$(keys -s fd in)" '-1 9 10'
	same "$(keys -s buf in)" 'b 9a 1000'
	same "$(keys -s fd --weight count --top 2 in)" '9 10'
	{
		sample time=100.0 comm=10 more=v=abc
		sample time=9.5 comm=9 more=v=1e+20
		sample time=10.0 comm=10 period=900 more=v=18446744073709551615
		sample time=10.0 comm=9 more=v=18446744073709551614
		sample time=10.0 comm=9
	} | stream >in
	same "$(keys -s time in)" '9.500000000 10.000000000 100.000000000'
	same "$(keys -s v in)" '18446744073709551614 18446744073709551615 1e+20 abc -'
	same "$(keys -s comm,stack,period in)" '10,main,100 10,main,900 9,main,100'
}

@test "-e takes globs, and a tracepoint without its subsystem" {
	for event in sched:sched_switch sched:sched_wakeup irq:entry cycles:u '[unknown]'; do
		sample event="$event"
	done | stream >in
	for case in 'sched_switch=sched:sched_switch' 'sched:*=sched:sched_switch sched:sched_wakeup' \
		'*_w?keup,cyc*=sched:sched_wakeup cycles:u' '[unknown]=[unknown]'; do
		same "$(pd-filter -e "${case%=*}" in | pd-cat -F event | xargs)" "${case#*=}"
	done
	same "$(pd-hist --format tsv -e entry in | cut -f 1 | xargs)" 'event irq:entry'
	run -3 pd-hist -e u in
}

@test "every route picks one default event, and the notice gives each event's samples" {
	{ sample event=page-faults symbol=touch && sample event=a:b && sample symbol=burn; } | stream >in
	notice='showing cpu-clock (1 sample) and not page-faults (1 sample), a:b (1 sample); choose with --event'
	run -0 pd-hist --format folded in
	same "$output" "pd-hist: $notice"$'\napp;burn 100'
	run -0 pd-diff --format folded in in
	same "$output" "pd-diff: $notice"$'\nburn 100 100'
	run -0 pd-flame -o graph.svg in
	same "$output" "pd-flame: $notice"
	same "$(pd-cat --format pprof in | pd-hist -q --format folded)" 'app;burn 100'
}

@test "on a hybrid CPU the busier event is the default, and -e cycles shows both" {
	{
		sample event=cpu_atom/cycles/P symbol=start period=900
		sample event=cpu_core/cycles/P symbol=work more=count=50
		sample event=cpu_core/instructions/P symbol=other more=count=99
	} >body
	stream <body >in
	tac body | stream >reversed
	run -0 pd-hist --format folded in
	has "$output" 'showing cpu_core/cycles/P (50 samples) and not cpu_atom/cycles/P (1 sample), '
	same "${lines[1]}" 'app;work 100'
	same "$(pd-hist --format tsv in | cut -f 1 | xargs)" 'event cpu_core/cycles/P cpu_atom/cycles/P cpu_core/instructions/P'
	run -0 pd-hist --format folded -e cycles in
	same "$output" $'app;start 900\napp;work 100'
	run -0 pd-diff --format folded -e cycles in reversed
	same "$output" $'start 900 900\nwork 100 100'
	has "$(pd-flame -e cycles reversed)" '>cpu_atom/cycles/P + cpu_core/cycles/P: 51 samples, 1,000 cycles<'
	same "$(pd-hist --format tsv -e cycles in | wc -l)" 3
}
