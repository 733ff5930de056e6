"""Builds pprof profiles for tests, field by field. The numbers are those of profile.proto."""

from pathlib import Path


def varint(value):
    value %= 1 << 64
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def field(number, value):
    """An int is a varint, a list is packed, and bytes are themselves."""
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    if isinstance(value, list):
        value = b"".join(map(varint, value))
    return varint(number << 3 | 2) + varint(len(value)) + value


class Profile:
    def __init__(self, *types):
        """Each type is NAME/UNIT."""
        self.fields, self.strings = [], {"": 0}
        for name in types:
            self.add(1, *enumerate(name.split("/"), 1))

    def index(self, text):
        return self.strings.setdefault(text, len(self.strings))

    def message(self, *pairs):
        """Of (number, value) pairs, where a str stands for its index."""
        return b"".join(field(n, self.index(v) if isinstance(v, str) else v) for n, v in pairs)

    def add(self, number, *pairs):
        self.fields.append(field(number, self.message(*pairs)))

    def mapping(self, key, path, build_id=""):
        self.add(3, (1, key), (5, path), (6, build_id), (7, 1))

    def function(self, key, name, file=""):
        self.add(5, (1, key), (2, name), (4, file))

    def location(self, key, *functions, mapping=0, address=0, line=0):
        """The innermost function comes first."""
        lines = [(4, self.message((1, function), (2, line))) for function in functions]
        self.add(4, (1, key), (2, mapping), (3, address), *lines)

    def frames(self, *names):
        """A function and a location for each name, with ids from 1 up."""
        for key, name in enumerate(names, 1):
            self.function(key, name)
            self.location(key, key)

    def sample(self, locations, values, *labels):
        labels = [self.message((1, k), (2 if isinstance(v, str) else 3, v)) for k, v in labels]
        self.add(2, (1, locations), (2, values), *((3, label) for label in labels))

    def table(self):
        return b"".join(field(6, text.encode()) for text in self.strings)

    def save(self, name, tail=b""):
        """The strings come first, so that a cut spares the earlier samples."""
        Path(name).write_bytes(self.table() + b"".join(self.fields) + tail)


def example():
    """A CPU profile with inlining, a kernel frame, an unnamed location and labels."""
    p, big = Profile("samples/count", "cpu/nanoseconds"), 2**64 - 1
    p.mapping(big, "/bin/my app", "9f86d081")
    p.mapping(2, "[kernel.kallsyms]_text", "not hex")
    p.function(big, "main.main", "main.go")
    p.function(2, "std::map<int, a b>::operator[](x; y)", "map.h")
    p.function(3, "sys_read")
    p.location(big, big, mapping=big, address=0x401000, line=7)
    p.location(2, 2, big, mapping=big, address=0x402000, line=12)
    p.location(3, 3, mapping=2, address=0xFFFFFFFF81000010)
    p.location(4, address=0x77)
    p.sample([2, big], [3, 30], ("comm", "app"), ("pid", 10), ("tid", "11"), ("route", "GET /"))
    p.sample([3, 2], [2, 20])
    p.sample([4], [1, 10])
    p.sample([], [1, 5])
    return p
