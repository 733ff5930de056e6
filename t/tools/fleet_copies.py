"""Makes a recording of pd-record's, labelled host=web00, into one of another host and time of day."""

import struct
import zlib

START = 1798207200  # 2026-12-25T14:00:00Z
CLOCK_DATA, DIGEST = 29, 255


def feature(data, bit):
    start, size = struct.unpack_from("=QQ", data, 40)
    words = struct.unpack_from("=4Q", data, 72)
    before = sum(words[other // 64] >> other % 64 & 1 for other in range(bit))
    return struct.unpack_from("=QQ", data, start + size + 16 * before)


def copy_of(seed, host, unix_time):
    """The host's name has five bytes. The first sample is at that time."""
    clock_at, _ = feature(seed, CLOCK_DATA)
    digest_at, _ = feature(seed, DIGEST)
    [wall] = struct.unpack_from("=Q", seed, clock_at + 8)
    first, last = struct.unpack_from("=QQ", seed, digest_at)
    shift = unix_time * 10**9 - first
    data = seed.replace(b"web00", host.encode()).replace(struct.pack("=Q", wall), struct.pack("=Q", wall + shift))
    digest = struct.pack("=QQ", first + shift, last + shift) + data[digest_at + 16:-4]
    return data[:digest_at] + digest + struct.pack("=I", zlib.crc32(digest))
