# -b joins several recordings, -z compresses what it writes, and --merge interleaves them.
# bats file_tags=slow

setup() {
	load common
	enter_sandbox
}

# Three hosts with the same pids, paths and addresses. The second runs another build, and each
# has its kernel somewhere else; the third's is another kernel.
make_hosts() {
	for name in first second; do
		echo "void $name(void) { for (;;); }" >$name.c
		gcc -nostdlib -static -Wl,--build-id,-e,$name,-Ttext=0x401000 -o $name $name.c
		cp --remove-destination $name app
		perf buildid-cache --add app
	done
	printf '%s\n' 'ffffffff81000000 T _text' 'ffffffff81000100 T low' 'ffffffff81200100 T high' \
		'ffffffff82000000 T _etext' >kallsyms
	id=$(printf 'aa%.0s' {1..20})
	install -D kallsyms ".debug/[kernel.kallsyms]/$id/kallsyms"
	mkdir -p .debug/.build-id/aa
	ln -s "../../[kernel.kallsyms]/$id" ".debug/.build-id/aa/${id:2}"
	fixture "$PWD/app" "$(readelf -n first | awk '/Build ID/ { print $3 }')" \
		"$(readelf -n second | awk '/Build ID/ { print $3 }')" <<-'EOF'
		for host, build, kernel, slide in (1, 2, "aa", 0), (2, 3, "aa", 0x200000), (3, 2, "bb", 0):
		    r = Recording()
		    r.event("cycles", sample_type=BASIC | CALLCHAIN, period=host)
		    r.text(HOSTNAME, f"web{host}")
		    r.build_id(sys.argv[build], sys.argv[1])
		    r.build_id(kernel * 20, "[kernel.kallsyms]", mode=KERNEL)
		    text = 0xffffffff81000000 + slide
		    r.kernel(text)
		    r.comm(7, f"api{host}")
		    r.mmap(7, 0x401000, 0x1000, sys.argv[1], offset=0x1000)
		    r.fork(8, 7, time=5)
		    r.sample(0x401004, pid=8, time=10 + host, period=host, chain=[2**64 - 512, 0x401004])
		    r.sample(text + 0x104, pid=7, time=20 + host, period=10 * host, mode=KERNEL,
		             chain=[2**64 - 128, text + 0x104])
		    r.write(f"web{host}.data")
	EOF
}

@test "pd gives the same from a joined file as from its parts" {
	make_hosts
	pd-cat -b -o file.data web?.data
	pd-cat -b -z web?.data | cat >pipe.data
	pd-cat web?.data | pd-cat -b -z -o lines.data
	pd-cat -b -o again.data file.data
	for file in file pipe lines again; do
		same "$(pd-resolve -q $file.data)" "$(pd-resolve -q web?.data)"
	done
	same "$(pd-cat -q -F pid,symbol file.data | xargs)" \
		"8 first 7 low 8 second 7 low 8 first 7 [unknown]"
}

@test "perf sees every sample of a joined file, and no wrong name" {
	make_hosts
	pd-cat -b -o file.data web?.data
	pd-cat -b -z web?.data | cat >pipe.data
	for perf in perf ${NEWEST_PERF:+"$NEWEST_PERF"}; do
		for file in file pipe; do
			same "$("$perf" script -i $file.data --kallsyms kallsyms -F comm,period,ip,sym |
				awk 'NF { printf "%s ", /^\t/ ? $2 : $1 " " $2 }')" \
				"api1 1 first api2 2 second api3 3 first api1 10 low api2 20 low api3 30 [unknown] "
		done
	done
}

@test "a part that was cut stays cut, and the others whole" {
	echo 'sample|1|0|7|7|e|1|u|10|a|-|-|-|-|-' | stream >whole.pd
	head -2 whole.pd >cut.pd
	run -3 pd-cat -b -o out.data whole.pd cut.pd whole.pd
	run -3 --separate-stderr pd-cat -F period out.data
	same "$output" $'1\n1\n1'
}

@test "-z is smaller, and both pd and perf read all of it" {
	seq 40000 | awk '{ print "sample|" $1 "|0|7|7|e|" $1 "|u|10|a|-|-|-|-|-" }' | stream >in.pd
	pd-cat -b -o plain.data in.pd
	pd-cat -b -z -o built.data in.pd
	pd-cat -b -z plain.data | cat >copied.data
	for file in built copied; do
		(($(stat -c %s plain.data) > 4 * $(stat -c %s $file.data)))
		same "$(pd-cat $file.data | cksum)" "$(pd-cat plain.data | cksum)"
		for perf in perf ${NEWEST_PERF:+"$NEWEST_PERF"}; do
			same "$("$perf" script -i $file.data -F period | awk '{ print $1 }' | cksum)" \
				"$(seq 40000 | cksum)"
		done
	done
	run -2 pd-cat -z in.pd
}

@test "pd-archive --with-data joins several recordings" {
	make_hosts
	pd-archive -q --with-data -o all.tar.gz web[12].data
	pd-archive -x --buildid-dir there -o out.data all.tar.gz
	rm app
	same "$(pd-cat -q --buildid-dir there -F comm,symbol out.data | xargs)" \
		"api1 first api1 low api2 second api2 low"
}

@test "--merge interleaves by time, and a later recording's start does not reach back" {
	stream >a.pd <<-'EOF'
		#info|hostname|web1
		comm|0|-|7|7|old
		mmap|0|-|7|7|1000|1000|0|u|-|/old
		sample|1|0|7|7|a|1|u|1010|-|-|-|-|-|-
		sample|3|0|7|7|a|3|u|1010|-|-|-|-|-|-
		#exec|4|0|7|7
		comm|4|0|7|7|new
		mmap|4|0|7|7|1000|1000|0|u|-|/new
		sample|6|0|7|7|a|6|u|1010|-|-|-|-|-|-
	EOF
	stream >b.pd <<-'EOF'
		#info|hostname|web1
		comm|0|-|7|7|new
		mmap|0|-|7|7|1000|1000|0|u|-|/new
		sample|5|0|7|7|b|5|u|1010|-|-|-|-|-|-
		sample|7|0|7|7|b|7|u|1010|-|-|-|-|-|-
	EOF
	echo 'sample|2|0|9|9|c|2|u|10|other|/x|-|-|-|-' | stream >c.pd
	expected="1 old /old 2 other /x 3 old /old 5 new /new 6 new /new 7 new /new"
	same "$(pd-cat --merge -F period,comm,path b.pd a.pd c.pd | xargs)" "$expected"
	pd-cat --merge -b -o out.data b.pd a.pd c.pd
	same "$(pd-cat -F period,comm,path out.data | xargs)" "$expected"
	same "$(perf script -i out.data -F period,comm,ip,dso | awk '{ print $2, $1, $4 }' | tr -d '()' | xargs)" \
		"${expected//\/x/[unknown]}"

	sed -i '$d' c.pd
	run -3 pd-cat --merge a.pd c.pd
	lacks "$output" $'\n#end'
	sed -i s/web1/web2/ b.pd
	run -1 pd-hist --merge a.pd b.pd
	has "$output" "b.pd: --merge is for recordings of one host, and a.pd is from another"
}
