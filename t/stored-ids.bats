# Recordings, archives and build-id directories hold these values, so they must never change.
# bats file_tags=slow

setup() {
	load common
	enter_sandbox
}

# elf FILE CODE_SIZE FUNCTIONS: the same bytes on every machine.
elf() {
	python3 -S - "$@" <<-'EOF'
		import hashlib, sys
		from struct import pack
		size, count = map(int, sys.argv[2:])
		code, index = hashlib.shake_128(b"code").digest(size), hashlib.shake_128(b"index").digest(40000)
		names = b"\0" + b"".join(b"f%05d\0" % i for i in range(count))
		symbols = bytes(24) + b"".join(pack("<IBBHQQ", 1 + 7 * i, 0x12, 0, 1, 0x401000 + i, 1) for i in range(count))
		titles = b"\0.text\0.eh_frame_hdr\0.symtab\0.strtab\0.shstrtab\0"
		sections, body = bytes(64), b""
		for title, kind, flags, link, data in ((1, 1, 6, 0, code), (7, 1, 2, 0, index), (21, 2, 0, 4, symbols),
		                                       (29, 3, 0, 0, names), (37, 3, 0, 0, titles)):
		    at = 0x1000 + len(body)
		    sections += pack("<IIQQQQIIQQ", title, kind, flags, flags and 0x400000 + at, at, len(data), link, 0, 8, 24 * (kind == 2))
		    body += data + bytes(-len(data) % 8)
		head = pack("<16sHHIQQQI6H", b"\x7fELF\2\1\1", 2, 62, 1, 0x401000, 64, 0x1000 + len(body), 0, 64, 56, 2, 64, 6, 5)
		for kind, flags, at, length in (1, 5, 0x1000, size), (0x6474E550, 4, 0x1000 + size, len(index)):
		    head += pack("<II6Q", kind, flags, at, 0x400000 + at, 0x400000 + at, length, length, 8)
		open(sys.argv[1], "wb").write(head.ljust(0x1000, b"\0") + body + sections)
	EOF
}

@test "content ids and fingerprints are what they have always been" {
	elf small 4096 100
	elf stripped 4096 0
	elf large 20000000 5000 # only parts of it are read
	same "$(for file in small stripped large; do "$PD_BUILD/unit/stored_ids" $file; done)" "$(cat <<-'EOF'
		cc2b1a7180c7fb94fca11f1e669044e370646331 74d4f5
		bd754d865c6f6977677f1873bea7d38670646331 0004f5
		af91f943fa265773821bea90f21d55e770646331 e088e0
	EOF
	)"
}
