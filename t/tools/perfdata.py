"""Builds perf.data files for tests, byte by byte, in either layout and byte order.

    r = Recording()
    r.event("cpu-clock", sample_type=BASIC | CALLCHAIN)
    r.comm(7, "app")
    r.mmap(7, 0x1000, 0x1000, "/bin/app")
    r.sample(0x1234, pid=7, time=5, chain=[USER_MARK, 0x1234, 0x1100])
    r.write("app.data")

Every method that adds a record returns its index in `r.records`.
"""

import struct

IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID = (1 << n for n in range(10))
RAW, BRANCH_STACK, REGS_USER, STACK_USER, WEIGHT, DATA_SRC = (1 << n for n in range(10, 16))
IDENTIFIER, TRANSACTION, REGS_INTR, PHYS_ADDR, AUX, CGROUP = (1 << n for n in range(16, 22))
DATA_PAGE_SIZE, CODE_PAGE_SIZE, WEIGHT_STRUCT = (1 << n for n in range(22, 25))
BASIC = IDENTIFIER | IP | TID | TIME | PERIOD

KERNEL, USER, HYPERVISOR, GUEST_KERNEL, GUEST_USER = range(1, 6)
KERNEL_MARK, USER_MARK, DEFERRED_MARK = (2**64 - n for n in (128, 512, 640))
GUEST_KERNEL_MARK, GUEST_USER_MARK = 2**64 - 2176, 2**64 - 2560

HARDWARE, SOFTWARE, TRACEPOINT = 0, 1, 2
INHERIT, FREQ, SAMPLE_ID_ALL, DEFER_CALLCHAIN = 1, 10, 18, 38  # positions among the attr's flags
READ_ID, READ_GROUP = 4, 8
HOSTNAME, OS_RELEASE, ARCH, DIRECTORY = 3, 4, 6, 24

PAGE_HEADER = (
    "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
    "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
    "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
    "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n"
)
COMMON_FIELDS = [("unsigned short common_type", 2), ("unsigned char common_flags", 1),
                 ("unsigned char common_preempt_count", 1), ("int common_pid", 4)]


def padded(data, unit=8):
    return data + bytes(-len(data) % unit)


def encoded(text):
    return text if isinstance(text, bytes) else text.encode()


def terminated(text):
    return padded(encoded(text) + b"\0")


class Event:
    """`flags` lists bit positions. The other keywords are the attr's fields."""

    def __init__(self, name, ids, type=SOFTWARE, config=0, sample_type=BASIC, period=1,
                 flags=(SAMPLE_ID_ALL,), read_format=0, branch_type=0, regs_user=0, stack_user=0,
                 regs_intr=0):
        vars(self).update(locals())


class Recording:
    """`order` is "<" or ">". With `names` false, events are not named in the recording."""

    def __init__(self, order="<", magic=None, header_size=104, attr_size=128, names=True):
        self.order, self.header_size, self.attr_size = order, header_size, attr_size
        self.magic = magic or (b"PERFILE2" if order == "<" else b"2ELIFREP")
        self.names = names
        self.events, self.records, self.build_ids, self.event_types = [], [], [], []
        self.features, self.formats = {}, []
        self.offsets = []  # of the records, as last written

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def words(self, values):
        return b"".join(self.pack("Q", value % 2**64) for value in values)

    def framed(self, type, body, misc=0):
        return self.pack("IHH", type, misc, 8 + len(body)) + body

    def string(self, text):
        return self.pack("I", len(terminated(text))) + terminated(text)

    # What the recording says about itself.

    def event(self, name, ids=None, **attr):
        self.events.append(Event(name, [len(self.events) + 1] if ids is None else ids, **attr))
        return self.events[-1]

    def text(self, bit, text):
        self.features[bit] = self.string(text)

    def build_id(self, hex_id, path, mode=USER):
        digest = bytes.fromhex(hex_id)
        body = self.pack("i20sB3x", -1, digest, len(digest)) + terminated(path)
        self.build_ids.append((body, mode | 0x8000))

    def tracepoint(self, config, name, fields, print_format='""'):
        """`fields` lists (declaration, size); they follow the 8 bytes of common ones."""
        lines, offset = [], 0
        for declaration, size in COMMON_FIELDS + fields:
            signed = int(not declaration.startswith(("unsigned", "u")))
            lines.append(f"\tfield:{declaration};\toffset:{offset};\tsize:{size};\tsigned:{signed};\n")
            offset += size
        system, name = name.split(":")
        self.formats.append((system, f"name: {name}\nID: {config}\nformat:\n{''.join(lines[:4])}\n"
                                     f"{''.join(lines[4:])}\nprint fmt: {print_format}\n"))

    # Records.

    def raw(self, type, body, misc=0, payload=b""):
        self.records.append(self.framed(type, body, misc) + payload)
        return len(self.records) - 1

    def sideband(self, type, body, misc=0, pid=0, tid=None, time=0, cpu=0, event=None):
        event = event or self.events[0]
        own_id = self.words(event.ids[:1] or [0])
        trailer = [(TID, self.pack("ii", pid, pid if tid is None else tid)),
                   (TIME, self.words([time])), (ID, own_id), (STREAM_ID, own_id),
                   (CPU, self.pack("II", cpu, 0)), (IDENTIFIER, own_id)]
        if SAMPLE_ID_ALL in event.flags:
            body += b"".join(data for bit, data in trailer if event.sample_type & bit)
        return self.raw(type, body, misc)

    def comm(self, pid, name, tid=None, exec=False, **stamp):
        body = self.pack("ii", pid, pid if tid is None else tid) + terminated(name)
        return self.sideband(3, body, 0x2000 * exec, pid, tid, **stamp)

    def fork(self, pid, parent, tid=None, type=7, misc=0, time=0):
        body = self.pack("iiiiQ", pid, parent, pid if tid is None else tid, parent, time)
        return self.sideband(type, body, misc, pid, tid, time)

    def exit(self, pid, parent=1, **rest):
        return self.fork(pid, parent, type=4, **rest)

    def mmap(self, pid, start, length, path, offset=0, mode=USER, build_id=None, inode=(0, 0, 0, 0),
             protection=5, old=False, **stamp):
        """`inode` is (major, minor, number, generation). `old` writes MMAP instead of MMAP2."""
        body = self.pack("ii", pid, max(pid, 0)) + self.words([start, length, offset])
        if build_id:
            mode |= 0x4000
            body += self.pack("B3x20s", len(build_id) // 2, bytes.fromhex(build_id))
        elif not old:
            body += self.pack("IIQQ", *inode)
        if not old:
            body += self.pack("II", protection, 2)
        return self.sideband(1 if old else 10, body + terminated(path), mode, pid, **stamp)

    def kernel(self, start=0xFFFFFFFF81000000, length=0x1000000):
        return self.mmap(-1, start, length, "[kernel.kallsyms]_text", start, KERNEL, old=True)

    def ksymbol(self, start, length, name, removal=False, **stamp):
        body = self.pack("QIHH", start, length, 1, removal) + terminated(name)
        return self.sideband(17, body, **stamp)

    def lost(self, count, event=None, **stamp):
        own_id = (event or self.events[0]).ids[0]
        return self.sideband(2, self.words([own_id, count]), event=event, **stamp)

    def user_frames(self, cookie, frames, **stamp):
        return self.sideband(22, self.words([cookie, len(frames), *frames]), USER, **stamp)

    def round(self):
        return self.raw(68, b"")

    def read_block(self, event, counters):
        pairs = self.words(word for own_id, value in counters for word in (value, own_id))
        return (self.words([len(counters)]) if event.read_format & READ_GROUP else b"") + pairs

    def branch_block(self, event, branches):
        mispredicted = 1 if self.order == "<" else 1 << 63
        block = [len(branches)] + [0] * (event.branch_type >> 17 & 1)
        for source, target, *wrong in branches:
            block += [source, target, mispredicted if wrong else 0]
        return self.words(block + [0] * len(branches) * (event.branch_type >> 19 & 1))

    def sample(self, ip, pid=1, tid=None, time=1, period=1, cpu=0, mode=USER, event=None, id=None,
               addr=0, counters=(), chain=(), raw=b"", branches=(), regs=(), abi=2, stack=b"",
               word=0):
        """`counters` lists (id, value); `branches`, (from, to) with a third item if mispredicted.

        `word` fills the weight and every other one-word field."""
        event = event or self.events[0]
        own_id = self.words([(event.ids or [0])[0] if id is None else id])
        raw, copy = padded(bytes(4) + raw)[4:], stack.ljust(event.stack_user, b"\0")
        registers = self.words([abi, *regs] if regs else [0])
        other = self.words([word])
        fields = [
            (IDENTIFIER, own_id), (IP, self.words([ip])),
            (TID, self.pack("ii", pid, pid if tid is None else tid)), (TIME, self.words([time])),
            (ADDR, self.words([addr])), (ID, own_id), (STREAM_ID, own_id),
            (CPU, self.pack("II", cpu, 0)), (PERIOD, self.words([period])),
            (READ, self.read_block(event, counters)), (CALLCHAIN, self.words([len(chain), *chain])),
            (RAW, self.pack("I", len(raw)) + raw), (BRANCH_STACK, self.branch_block(event, branches)),
            (REGS_USER, registers),
            (STACK_USER, self.words([len(copy)]) + copy + self.words([len(stack)]) if regs else bytes(8)),
            (WEIGHT | WEIGHT_STRUCT, other), (DATA_SRC, other), (TRANSACTION, other),
            (REGS_INTR, registers), (PHYS_ADDR, other), (CGROUP, other), (DATA_PAGE_SIZE, other),
            (CODE_PAGE_SIZE, other), (AUX, self.words([8, word])),
        ]
        return self.raw(9, b"".join(data for bits, data in fields if event.sample_type & bits), mode)

    # The two layouts.

    def attr(self, event):
        flags = sum(1 << (bit if self.order == "<" else 63 - bit) for bit in event.flags)
        attr = self.pack("IIQQQQQ24xQQIiQ", event.type, self.attr_size, event.config, event.period,
                         event.sample_type, event.read_format, flags, event.branch_type,
                         event.regs_user, event.stack_user, 0, event.regs_intr)
        return attr.ljust(self.attr_size, b"\0")[:self.attr_size]

    def tracing_data(self):
        def sized(text):
            return self.words([len(text)]) + text.encode()

        data = b"\x17\x08Dtracing0.6\0" + self.pack("BBI", self.order == ">", 8, 4096)
        data += b"header_page\0" + sized(PAGE_HEADER) + b"header_event\0" + sized("")
        data += self.pack("II", 0, len(self.formats))
        for system, text in self.formats:
            data += system.encode() + b"\0" + self.pack("I", 1) + sized(text)
        return padded(data + bytes(16))

    def all_features(self):
        features = dict(self.features)
        if self.formats:
            features[1] = self.tracing_data()
        if self.build_ids:
            features[2] = b"".join(self.framed(0, *entry) for entry in self.build_ids)
        if self.names:
            features[12] = self.pack("II", len(self.events), self.attr_size) + b"".join(
                self.attr(event) + self.pack("I", len(event.ids)) + self.string(event.name)
                + self.words(event.ids) for event in self.events)
        return dict(sorted(features.items()))

    def data(self, start):
        self.offsets = []
        for record in self.records:
            self.offsets.append(start)
            start += len(record)
        return b"".join(self.records)

    def as_pipe(self):
        head = self.magic + self.words([16])
        head += b"".join(self.framed(64, self.attr(e) + self.words(e.ids)) for e in self.events)
        for bit, body in self.all_features().items():
            if bit == 1:
                head += self.framed(66, self.pack("II", len(body), 0)) + body
            elif bit != 2:
                head += self.framed(80, self.words([bit]) + body)
        head += b"".join(self.framed(67, *entry) for entry in self.build_ids)
        return head + self.data(len(head))

    def as_file(self, killed=False):
        features = self.all_features() if self.header_size == 104 else {}
        ids, attrs = bytearray(), bytearray()
        for event in self.events:
            attrs += self.attr(event) + self.words([self.header_size + len(ids), 8 * len(event.ids)])
            ids += self.words(event.ids)
        types = b"".join(self.pack("Q64s", config, name.encode()) for config, name in self.event_types)
        attrs_at = self.header_size + len(ids)
        types_at = attrs_at + len(attrs)
        data_at = types_at + len(types)
        data = self.data(data_at)
        table, at = b"", data_at + len(data) + 16 * len(features)
        for body in features.values():
            table += self.words([at, len(body)])
            at += len(body)
        bitmap = sum(1 << bit for bit in features)
        header = self.magic + self.words([
            self.header_size, self.attr_size + 16, attrs_at, len(attrs), data_at,
            0 if killed else len(data), types_at, len(types), *(bitmap >> 64 * n for n in range(4))])
        tail = b"" if killed else table + b"".join(features.values())
        return header[:self.header_size] + ids + attrs + types + data + tail

    def write(self, path, pipe=False, **options):
        with open(path, "wb") as file:
            file.write(self.as_pipe() if pipe else self.as_file(**options))
