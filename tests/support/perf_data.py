"""Writes perf.data files of the kinds that this machine's perf cannot make.

As a program, it fills the current folder with one of each kind, to seed the fuzzer.
"""

import struct

IP, TID, TIME, READ, CALLCHAIN, ID, PERIOD, IDENTIFIER = 1, 2, 4, 16, 32, 64, 256, 65536
KERNEL, USER = 1, 2
CONTEXT_KERNEL, CONTEXT_USER = 2**64 - 128, 2**64 - 512
SAMPLE_ID_ALL = 18
FORMAT_ID, FORMAT_GROUP = 4, 8
FIRST_ID = 100


def padded(text):
    data = text.encode() + b"\0"
    return data + bytes(-len(data) % 8)


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def protobuf(*fields):
    return b"".join(
        varint(number << 3) + varint(value) if isinstance(value, int)
        else varint(number << 3 | 2) + varint(len(value)) + value
        for number, value in fields)


def zstd_frame(data):
    """A stream of raw blocks that never ends, as perf leaves its own."""
    blocks = [data[at:at + 1000] for at in range(0, len(data), 1000)]
    return b"\x28\xb5\x2f\xfd\x00\x38" + b"".join(
        (len(block) << 3).to_bytes(3, "little") + block for block in blocks)


class PerfData:
    """Events are (type, config) pairs; event n has the id FIRST_ID + n."""

    def __init__(self, events=((0, 0),), order="<", attribute_size=112, fields=ID, word=8):
        self.events, self.order = events, order
        self.attribute_size, self.word = attribute_size, word
        self.fields = IP | TID | TIME | CALLCHAIN | PERIOD | fields
        self.records = []
        self.features = {3: self.string("elsewhere")}

    def pack(self, layout, *values):
        return struct.pack(self.order + layout, *values)

    def string(self, text):
        return self.pack("I", len(padded(text))) + padded(text)

    def record(self, kind, body=b"", misc=0):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def add(self, kind, body=b"", misc=0):
        self.records.append(self.record(kind, body, misc))

    def add_timed(self, kind, body, pid, time, misc=USER):
        self.add(kind, body + self.pack("IIQQ", pid, pid, time, FIRST_ID), misc)

    def map(self, path, start, size=0x1000, offset=0, pid=1, time=1, mode=USER):
        body = self.pack("IIQQQ", pid, pid, start, size, offset) + padded(path)
        self.add_timed(1, body, pid, time, mode)

    def map_with_build_id(self, path, start, size, build_id):
        body = self.pack("IIQQQB3x20sII", 1, 1, start, size, 0, len(build_id), build_id, 5, 0)
        self.add_timed(10, body + padded(path), 1, 1, USER | 1 << 14)

    def fork(self, child, parent, time):
        self.add_timed(7, self.pack("IIIIQ", child, parent, child, parent, time), child, time)

    def rename(self, pid, time, is_exec):
        self.add_timed(3, self.pack("II", pid, pid) + padded("new"), pid, time, is_exec << 13)

    def end_round(self):
        self.add(68)

    def sample(self, address, pid=1, time=100, period=1000, event=0, chain=(), mode=USER,
               counts=()):
        identity = self.pack("Q", FIRST_ID + event)
        body = identity if self.fields & IDENTIFIER else b""
        body += self.pack("QIIQ", address, pid, pid, time)
        body += (identity if self.fields & ID else b"") + self.pack("Q", period)
        if self.fields & READ:
            body += self.pack("Q", len(counts)) + b"".join(
                self.pack("QQ", count, FIRST_ID + member) for member, count in enumerate(counts))
        self.add(9, body + self.pack(f"{len(chain) + 1}Q", len(chain), *chain), mode)

    def name_events(self, *names):
        self.features[12] = self.pack("II", len(names), self.attribute_size) + b"".join(
            self.attribute(index) + self.pack("I", 1) + self.string(name)
            + self.pack("Q", FIRST_ID + index) for index, name in enumerate(names))

    def list_build_id(self, path, build_id):
        self.features[2] = self.record(0, self.pack("i24s", -1, build_id) + padded(path), USER)

    def list_symbols(self, path, symbols, address, offset, new_encoding):
        """As simpleperf does. Symbols are (address, size, name)."""
        if new_encoding:
            messages = [(4, protobuf((1, start), (2, size), (3, name.encode())))
                        for start, size, name in symbols]
            entry = protobuf((1, path.encode()), (2, 2), (3, address), *messages,
                             (6, protobuf((1, offset))))
        else:
            entry = path.encode() + self.pack("xIQI", 2, address, len(symbols)) + b"".join(
                self.pack("QI", start, size) + name.encode() + b"\0"
                for start, size, name in symbols) + self.pack("Q", offset)
        self.features[132 if new_encoding else 128] = self.pack("I", len(entry)) + entry

    def compress(self, padded_records):
        """Cuts the stream at a length that no record has, so that records straddle."""
        stream, self.records = zstd_frame(b"".join(self.records)), []
        for piece in (stream[at:at + 37] for at in range(0, len(stream), 37)):
            if padded_records:
                self.add(83, self.pack("Q", len(piece)) + piece + bytes(-len(piece) % 8))
            else:
                self.add(81, piece)

    def attribute(self, index):
        flags = 1 << (SAMPLE_ID_ALL if self.order == "<" else 63 - SAMPLE_ID_ALL)
        flags |= 1 << (20 if self.order == "<" else 63 - 20)  # exclude_guest, as perf sets it
        kind, config = self.events[index]
        return self.pack("IIQQQQQ", kind, self.attribute_size, config, 1000, self.fields,
                         FORMAT_ID | FORMAT_GROUP, flags).ljust(self.attribute_size, b"\0")

    def as_pipe(self):
        events = [self.record(64, self.attribute(index) + self.pack("Q", FIRST_ID + index))
                  for index in range(len(self.events))]
        features = [self.record(80, self.pack("Q", number) + content)
                    for number, content in self.features.items()]
        return self.pack("QQ", 0x32454C4946524550, 16) + b"".join(events + features + self.records)

    def as_file(self, finished=True):
        count, data = len(self.events), b"".join(self.records)
        ids = self.pack(f"{count}Q", *range(FIRST_ID, FIRST_ID + count))
        attributes = b"".join(self.attribute(index) + self.pack("QQ", 104 + 8 * index, 8)
                              for index in range(count))
        start = 104 + len(ids) + len(attributes)
        bits = sum(1 << number for number in self.features).to_bytes(32, "little")
        words = [bits[at:at + self.word] for at in range(0, 32, self.word)]
        header = self.pack("9Q", 0x32454C4946524550, 104, self.attribute_size + 16, 104 + len(ids),
                           len(attributes), start, len(data) if finished else 0, 0, 0)
        header += b"".join(word if self.order == "<" else word[::-1] for word in words)
        table, contents = b"", b""
        for _, content in sorted(self.features.items()) if finished else ():
            place = start + len(data) + 16 * len(self.features) + len(contents)
            table, contents = table + self.pack("QQ", place, len(content)), contents + content
        return header + ids + attributes + data + table + contents


def write_seeds():
    for number, options in enumerate([{}, {"order": ">", "word": 4}, {"fields": IDENTIFIER},
                                      {"fields": ID | READ}]):
        data = PerfData(((0, 0), (1, 0)), **options)
        data.map("[kernel.kallsyms]_text", 0x9000, offset=0x9000, mode=KERNEL)
        data.map_with_build_id("/bin/app", 0x1000, 0x3000, b"\1\2")
        data.map("/lib/library.so", 0x2000)
        data.fork(2, 1, time=5)
        data.end_round()
        data.sample(0x9010, mode=KERNEL, counts=(5, 6),
                    chain=(CONTEXT_KERNEL, 0x9010, CONTEXT_USER, 0x2010, 0x1010))
        data.sample(0x2010, pid=2, event=1, counts=(7, 8))
        data.rename(2, time=200, is_exec=True)
        data.name_events("cycles", "cpu-clock")
        data.list_build_id("/lib/library.so", b"\3" * 20)
        data.list_symbols("/lib/library.so", [(0x10, 8, "work")], 0, 0, number % 2)
        if number >= 2:
            data.compress(number % 2)
        for kind, content in ("file", data.as_file()), ("pipe", data.as_pipe()):
            with open(f"{kind}-{number}", "wb") as seed:
                seed.write(content)


if __name__ == "__main__":
    write_seeds()
