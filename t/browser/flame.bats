# pd-flame's script, in headless Chromium. `make test-browser` runs this suite.

setup() {
	load ../common
	enter_sandbox
	PATH=$BATS_TEST_DIRNAME:$PATH
	# The window is 1024 pixels wide, so that a unit of these 1000 is one pixel.
	cat >calls <<-'EOF'
		main;emit;write 200
		main;parse;lex 300
		main;parse;parse;lex 100
		main;parse 199.9
		main;parse;tiny;deeper;deepest 0.1
		main 200
	EOF
}

# The lines of `drive ... boxes` without their rows and colours.
places() {
	awk '{ print $5, $1, $3 }'
}

waits() {
	stream <<-'EOF'
		sample|1|0|1|1|wall|500|u|10|app|/app|work|main;work|-|-|state=running
		sample|2|0|1|1|wall|200|u|10|app|/app|work|main;work|-|-|state=preempted
		sample|3|0|1|1|wall|300|u|20|app|/app|read|main;read|-|-|state=blocked
	EOF
}

@test "pointing at a box shows its name, samples, time and share, and its own" {
	stream >in.pd <<-'EOF'
		sample|1|0|1|1|cpu-clock|3000000|u|10|app|/app|hot|main;hot|-|-|count=3
		sample|2|0|1|1|cpu-clock|1000000|u|20|app|/app|cold|main;cold|-|-
	EOF
	pd-flame in.pd >graph.svg
	run -0 drive graph.svg hover=hot hover=main hover=#title
	same "$output" "hot (3 samples, 3.00 ms, 75.00%)
own: 3 samples, 3.00 ms, 75.00%
main (4 samples, 4.00 ms, 100.00%)
own: none
(hidden)"
}

@test "a click zooms in, and a caller, the button or Escape zooms out" {
	pd-flame calls >graph.svg
	run -0 drive graph.svg click=emit boxes
	same "$(places <<<"$output")" "write 12 999
emit 12 999
main 12 999
all 12 999"
	whole=$(drive graph.svg boxes)
	has "$(places <<<"$whole")" "emit 12 199"
	run -0 drive graph.svg click=emit click=all boxes click=emit click=#reset boxes \
		click=emit press=Escape boxes
	same "$output" "$whole"$'\n'"$whole"$'\n'"$whole"
}

@test "zooming reveals boxes that were too narrow to draw, and makes room for them" {
	printf 'big 95000\nsmall;a;b;c 20\nsmall 4980\n' | pd-flame >graph.svg
	lacks "$(<graph.svg)" '<title>c ('
	run -0 drive graph.svg click=small boxes
	same "$(cut -d' ' -f1-3 <<<"$output" | xargs)" "12 0 3 12 18 3 12 36 3 12 54 999 12 72 999"
}

@test "search counts each sample once, undrawn boxes included" {
	pd-flame calls >graph.svg
	run -0 drive graph.svg search='^(parse|lex)$' press=Escape search=deepest press=Escape \
		search=all press=Escape search='(' press=Escape search=lex click=emit text=#matched
	same "$output" "matched: 600, 60.00% (4 boxes)
matched: 0.10, 0.01% (1 box)
no match
no name has this text, and it is not a regular expression
matched: 400, 40.00% (2 boxes)
matched: 400, 40.00%; 0.00% of this view (2 boxes)"
}

@test "search colours the matches, and only them, until it is cleared" {
	pd-flame calls >graph.svg
	run -0 drive graph.svg search='^(le|wr)' boxes press=Escape boxes
	same "$(awk '$4 == "#e964d4" { print $5 }' <<<"$output" | sort | xargs)" "lex lex write"
}

@test "after --min-width, a search says that it may have missed some, and own time stays exact" {
	pd-flame --min-width 15% calls >graph.svg
	run -0 drive graph.svg search=lex search=tiny hover=parse
	same "$output" "matched at least: 300, 30.00% (1 box)
no match among the frames that were kept
parse (600, 60.00%)
own: 199.90, 19.99%"
}

@test "the graph follows the window's width unless --width is given" {
	pd-flame calls >fluid.svg
	pd-flame --width 524 calls >fixed.svg
	has "$(drive fluid.svg window=2024 boxes | places)" "emit 12 399"
	has "$(drive fixed.svg window=2024 boxes | places)" "emit 12 99"
}

@test "the script draws and describes each box as the written picture does" {
	printf 'a;日本語の長い名前です%s 70\na;a_name_that_is_cut_short 30\nb;k_[k] 567\n' {1..3} >names
	printf 'a;up 1000 2000\na;down 4000 3500\nnew 0 10\ngone 5 0\nsame 1e3 1e3\n' >change
	printf 'a 0.0625\nb 3e-4\nc 0.0999\n' | pd-flame --width 1024 >5.svg
	pd-flame --width 1024 calls >1.svg
	pd-flame --width 1024 --inverted --min-width 150 calls >2.svg
	pd-flame --width 1024 --unit ns names >3.svg
	pd-flame --width 1024 --unit bytes change >4.svg
	waits | pd-flame --width 1024 >6.svg
	for graph in ?.svg; do
		drive "$graph" boxes value=0 written-boxes value=0 captions | csplit -s --suppress-matched - '/^0$/' '{1}'
		same "$(<xx00)" "$(<xx01)"
		same "$(sort xx02)" "$(grep -o '<title>[^<]*' "$graph" | cut -c8- | sort)"
	done
}

@test "a differential graph can take its widths from before, which shows what is gone" {
	printf 'main;kept 100 300\nmain;gone 300 0\n' | pd-flame >graph.svg
	run -0 drive graph.svg hover=kept next=#widths hover=gone boxes
	same "${lines[0]}" "kept (100 → 300, +200.00%, share 25.00% → 100.00%)"
	same "${lines[2]}" "gone (300 → 0, -100.00%, share 75.00% → 0.00%)"
	has "$(places <<<"$output")" "gone 12 749"
}

@test "markup in names, titles and the address stays text" {
	name='<script>alert(1)</script>]]><img src="x.png"/>&amp'
	printf '%s\377\1 1\n' "$name" | pd-flame --title "$name" --unit '"<b>' >graph.svg
	run -0 drive graph.svg click='<script>' text=#title search='img src' click=#functions click='#table td' \
		reopen text=#details text='#table td' 'value=document.querySelectorAll("img, b, script").length'
	same "$output" "$name"'
matched: 1 "<b>, 100.00%; 100.00% of this view (1 box)
'"$name"'\xff\x01 (1 "<b>, 100.00%)
own: 1 "<b>, 100.00%
'"$name"'\xff\x01
0'
}

@test "a graph with no samples loads" {
	stream </dev/null | pd-flame >graph.svg
	run -0 drive graph.svg text=#summary click=#functions click=#graph press=ArrowUp,ArrowUp,Enter,o,n search=x
	same "$output" $'no samples\nno match'
}

@test "zoom and search are exact with 100,000 distinct stacks" {
	seq -w 0 99999 | sed -E 's/(.)(.)(.)(.)(.)/a\1;b\2;c\3;d\4;e\5 1/' | pd-flame >graph.svg
	run -0 drive graph.svg search='^[de]7' click=a3 click=b5 click=c1 text=#matched boxes
	same "${lines[0]}" "matched: 19,000, 19.00% (11,000 boxes)"
	same "${lines[1]}" "matched: 19,000, 19.00%; 19.00% of this view (11,000 boxes)"
	same "${#lines[@]}" $((2 + 4 + 10 + 100))
}

@test "pressing on one box and releasing on another changes nothing" {
	pd-flame calls >graph.svg
	run -0 drive graph.svg drag=emit,lex boxes address
	has "$(places <<<"$output")" "emit 12 199"
	lacks "$output" zoom
}

@test "the address holds the view, and Back and Forward step through views" {
	pd-flame calls >graph.svg
	run -0 drive graph.svg click=emit press=/,w,r,i address reopen text=#matched click=all click=lex address \
		back back text=#details forward address
	same "$output" "#zoom=main&zoom=emit&search=wri
matched: 200, 20.00%; 100.00% of this view (1 box)
#zoom=main&zoom=parse&zoom=parse&zoom=lex&search=wri
emit (200, 20.00%)
own: none
#search=wri"
	run -0 drive graph.svg press=/,l,e,x back text=#matched 'value=page.search.value.length'
	same "$output" $'\n0'
}

@test "an address that is stale or made up shows what it can" {
	pd-flame calls >graph.svg
	run -0 drive 'graph.svg#zoom=main&zoom=gone&zoom=emit&event=x&widths=constructor&table=%&function=__proto__&colours=1' \
		text=#details text=#table
	same "$output" $'main (1,000, 100.00%)\nown: 200, 20.00%\n(hidden)'
	printf 'a&b=c#d%%+ e;f 1\na&b=c#d%%+ e;f_[k] 2\n' | pd-flame >odd.svg
	run -0 drive odd.svg press=ArrowUp,ArrowUp,ArrowUp,Enter reopen text=#details
	same "${lines[0]}" "f (2, 66.67%)"
}

@test "a box that is too narrow at any zoom is reached by its mark, the list, the keys and a search" {
	printf 'main;big 1000000\nmain;speck;inner 2\nmain;zip 1\n' | pd-flame >graph.svg
	run -0 drive graph.svg hover='#marks path' click='#marks path' address press=Escape \
		click=main next=#inside address press=Escape,ArrowUp,ArrowUp,ArrowUp,ArrowRight,ArrowRight,Enter address \
		press=Escape search=inner 'value=page.marks.firstChild.getAttribute("fill")' press=Enter address
	same "$output" "2 boxes too narrow to draw, such as
speck (2, 0.00%)
own: none
#zoom=main&zoom=speck
#zoom=main&zoom=big
#zoom=main&zoom=zip
matched: 2, 0.00% (1 box)
#e964d4
#zoom=main&zoom=speck&search=inner"
}

@test "a search steps from match to match, widest first, both ways" {
	pd-flame calls >graph.svg
	run -0 drive graph.svg search='lex|write' press=Enter text=#details click=#next text=#details \
		press=n text=#details text=#matched press=n,N,N text=#details
	same "$(grep -v ^own <<<"$output")" "matched: 600, 60.00% (3 boxes)
lex (300, 30.00%)
write (200, 20.00%)
lex (100, 10.00%)
matched: 600, 60.00% (3 of 3)
write (200, 20.00%)"
}

@test "a search takes names as they are shown, counts callers of the view, and can ignore case" {
	printf 'Main;JS:*fib 1\nMain;[unknown] 2\nMain;%s 5\n' "$(printf 'a%.0s' {1..80})" | pd-flame >graph.svg
	run -0 drive graph.svg search='JS:*fib' search='[unknown]' search='(\w+:*)+\*fib' search='(a)\1' \
		click=aaa search=main click=#case text=#matched search='^m.*N$'
	same "$output" "matched: 1, 12.50% (1 box)
matched: 2, 25.00% (1 box)
matched: 1, 12.50% (1 box)
back-references are not supported
no match
matched: 8, 100.00%; 100.00% of this view (1 box)
matched: 8, 100.00%; 100.00% of this view (1 box)"
}

@test "patterns match what the browser's own do" {
	run -0 node "$BATS_TEST_DIRNAME/patterns"
}

@test "the keyboard selects, reads, zooms and opens" {
	pd-flame calls >graph.svg
	run -0 drive graph.svg press=ArrowUp,ArrowUp,ArrowUp text=#details press=ArrowLeft,ArrowUp text=#details \
		press=Enter,Backspace address press=ArrowDown,o address press=ArrowUp text=#details \
		press=ArrowDown,ArrowDown text=#details
	same "$output" "parse (600, 60.00%)
own: 199.90, 19.99%
write (200, 20.00%)
own: 200, 20.00%
#zoom=main&zoom=emit
#function=emit
main (200, 20.00%)
write (200, 20.00%)
own: 200, 20.00%"
}

@test "on a phone the page fits at full size, one tap reads a box and a second zooms" {
	waits | pd-flame --unit ns --title 'A title that is far too long for one line of a small screen' >graph.svg
	run -0 drive graph.svg phone value=innerWidth tap=read text=#details address tap=read address \
		'value=[...document.querySelectorAll("h1, #summary, .controls :is(button, select, input), #legend")]
			.map(part => part.getBoundingClientRect()).filter((a, _, all) => a.width && (a.right > innerWidth ||
			all.some(b => a !== b && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom))).length'
	same "$output" "390
read (1 sample, 300 ns, 30.00%, 300 ns blocked)
own: 1 sample, 300 ns, 30.00%, 300 ns blocked

#zoom=app&zoom=main&zoom=read
0"
}

@test "the page and the still picture follow dark mode" {
	pd-flame calls >graph.svg
	run -0 drive graph.svg pixel=2,2 as-image pixel=2,2 pixel=600,140 dark as-image pixel=2,2 reopen pixel=2,2
	same "$output" $'253 252 250\n253 252 250\n228 222 210\n28 27 26\n28 27 26'
}

@test "the table ranks functions by own or total, counts recursion once, and follows the search" {
	pd-flame calls >graph.svg
	run -0 drive graph.svg click=#functions table click=#by-total search='^(parse|lex)' table
	same "$(head -n 5 <<<"$output")" "function|own|total
lex|40.00% 400|40.00% 400
main|20.00% 200|100.00% 1,000
write|20.00% 200|20.00% 200
parse|19.99% 199.90|60.00% 600"
	same "$(tail -n 3 <<<"$output" | cut -d'|' -f1 | xargs)" "function parse lex"
}

@test "an opened function has all its callers above and its callees below" {
	printf 'main;a;f;x 300\nmain;b;f;x 100\nmain;b;f 400\nmain;b;f;g;f;y 200\nmain;z 50\n' | pd-flame >graph.svg
	run -0 drive graph.svg search=f click=#functions click='#table td' click=#functions text=#details boxes
	same "${lines[1]} ${lines[2]}" "f (1,000, 95.24%) own: 400, 38.10%"
	same "$(tail -n +4 <<<"$output" | awk '{ printf "%d:%s=%d ", $2 / 18, $5, $3 + 1 }')" \
		"0:main=200 1:b=200 2:main=300 2:main=500 2:f=200 3:a=300 3:b=500 3:g=200 4:f=1000 5:g=200 5:x=400 6:f=200 7:y=200 "
	run -0 drive 'graph.svg#function=f' click=a click=x reopen address click=#reset address
	same "$output" "#function=f&zoom=x&caller=a"
}

@test "waiting has its own colours, column and widths" {
	waits | pd-flame --unit ns >graph.svg
	run -0 drive graph.svg boxes next=#widths boxes next=#widths boxes
	same "$(awk '$5 == "main" { print substr($4, 8) }' <<<"$output")" ",#b5e8e0:500,#4fbdb6:300

,#b5e8e0:999,#4fbdb6:600"
	same "$(places <<<"$output" | awk '$1 == "work" { print $3 }' | xargs)" "699 999 399"
	has "$(drive 'graph.svg#table=waiting' table)" "work|70.00% 700 ns|70.00% 700 ns|20.00% 200 ns"
}

@test "a switch goes between the events, and keeps the zoom" {
	stream >in.pd <<-'EOF'
		sample|1|0|1|1|page-faults|7|u|20|app|/app|touch|main;touch|-|-
		sample|2|0|1|1|cpu-clock|3000000|u|10|app|/app|hot|main;hot|-|-
	EOF
	pd-flame in.pd >graph.svg
	run -0 drive graph.svg click=main next=#event reopen address text=#summary hover=touch search=hot
	same "$output" "#event=page-faults&zoom=app&zoom=main
page-faults: 1 sample, 7 page-faults
touch (1 sample, 7 page-faults, 100.00%)
own: 1 sample, 7 page-faults, 100.00%
no match"
	pd-flame -e cpu-clock in.pd >one.svg
	same "$(drive one.svg text=#event)" "(hidden)"
}

@test "a comparison is ranked by own change, and coloured by own, total or share" {
	printf 'main;a 100 200\nmain;b;leaf 60 120\nmain;c;leaf 60 120\n' | pd-flame >graph.svg
	run -0 drive graph.svg boxes next=#colours boxes next=#colours boxes click=#functions table search=nothing
	same "$(awk '$5 == "a" || $5 == "b" { print $4 }' <<<"$output" | xargs)" \
		"#ee6a58 #e9e7e4 #ed8374 #ed8374 #e9e7e4 #e9e7e4"
	has "$output" $'function|own change|total change\nleaf|+120 +100.00%|'
	same "${lines[-1]}" "no match"
}
