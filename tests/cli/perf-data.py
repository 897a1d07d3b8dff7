"""`bisect top` on perf.data files that are made byte by byte, so that every answer is exact."""

import gzip
import json
import os
import subprocess
import sys
import tempfile
import unittest

sys.path.insert(0, os.path.join(os.path.dirname(__file__), "..", "support"))
from perf_data import (CONTEXT_KERNEL, CONTEXT_USER, ID, IDENTIFIER, KERNEL, READ,  # noqa: E402
                       PerfData)


def top(content, *options):
    result = subprocess.run([os.environ["BISECT"], "top", "--json", "-", *options], input=content,
                            capture_output=True, check=False)
    document = json.loads(result.stdout)
    assert result.returncode == (2 if "error" in document else 0), result.stderr
    return document


def counts(document, kind="objects", event=0):
    return {row["name"]: row["samples"] for row in document["events"][event][kind]}


def two_events(**options):
    data = PerfData(((0, 0), (0, 1), (1, 9)), **options)
    data.map("/bin/app", 0x1000)
    data.map("/lib/library.so", 0x5000)
    for address, event in (0x1010, 0), (0x1020, 0), (0x5010, 0), (0x5010, 1):
        data.sample(address, event=event)
    return data


class Layouts(unittest.TestCase):
    def check_two_events(self, content):
        document = top(content)
        self.assertEqual([event["event"] for event in document["events"]],
                         ["cycles", "instructions"])
        self.assertEqual(counts(document), {"app": 2, "library.so": 1})
        self.assertEqual(counts(document, event=1), {"library.so": 1})
        self.assertEqual(document["warnings"], [])

    def test_every_byte_order_word_size_and_attribute_size_reads_alike(self):
        for options in ({}, {"order": ">"}, {"order": ">", "word": 4}, {"attribute_size": 64},
                        {"attribute_size": 200}, {"fields": IDENTIFIER}):
            with self.subTest(**options):
                self.check_two_events(two_events(**options).as_file())
                self.check_two_events(two_events(**options).as_pipe())

    def test_text_in_a_pipe_is_left_out_wherever_it_was_printed(self):
        for order in "<", ">":
            for text in b"[ perf record: Woken up 1 times to write data ]\n", b"ok\n\n", b"\n":
                data = two_events(order=order)
                data.records.insert(-2, text)
                leading = text if order == "<" else b""
                with self.subTest(order=order, text=text):
                    document = top(leading + data.as_pipe() + text)
                    self.assertEqual(counts(document), {"app": 2, "library.so": 1})
                    self.assertEqual(document["warnings"],
                                     ["text between its records was left out"])

    def test_records_may_straddle_compressed_records(self):
        for padded_records in False, True:
            data = two_events()
            data.compress(padded_records)
            self.check_two_events(data.as_file())
            self.check_two_events(gzip.compress(data.as_pipe()))

    def test_unknown_records_and_trace_data_are_passed_over(self):
        data = two_events()
        data.records.insert(0, data.record(71, data.pack("Q", 11)) + b"not records")
        data.records.insert(0, data.record(99, b"odd"))
        self.check_two_events(data.as_file())

    def test_names_in_the_file_replace_invented_ones(self):
        for options in {}, {"order": ">"}, {"order": ">", "word": 4}:
            data = two_events(**options)
            data.name_events("cycles:pp", "cycles:pp", "dummy")
            self.assertEqual([event["event"] for event in top(data.as_file())["events"]],
                             ["cycles:pp", "cycles:pp #2"])


class Attribution(unittest.TestCase):
    def test_share_follows_the_period_and_not_the_count(self):
        data = PerfData()
        data.map("/bin/many", 0x1000)
        data.map("/bin/heavy", 0x2000)
        for address, period in (0x1000, 1), (0x1000, 1), (0x2000, 6):
            data.sample(address, period=period)
        first = top(data.as_file())["events"][0]["objects"][0]
        self.assertEqual((first["name"], first["samples"], first["share"]), ("heavy", 1, 0.75))

    def test_a_mapping_written_a_round_after_its_sample_still_explains_it(self):
        for order in "<>":
            data = PerfData(order=order)
            data.map("/lib/first.so", 0x1000, time=1)
            data.end_round()
            data.sample(0x1010, time=30)
            data.end_round()
            data.sample(0x1010, time=10)
            data.map("/lib/second.so", 0x1000, time=20)
            data.map("/lib/third.so", 0x1000, time=40)
            data.end_round()
            self.assertEqual(counts(top(data.as_file())), {"first.so": 1, "second.so": 1})

    def test_a_child_has_its_parents_mappings_until_it_executes(self):
        data = PerfData()
        data.map("/bin/parent", 0x1000)
        data.fork(2, 1, time=2)
        data.map("/lib/later.so", 0x1000, time=3)
        data.rename(2, time=4, is_exec=False)
        data.sample(0x1010, pid=2, time=5)
        data.rename(2, time=6, is_exec=True)
        data.sample(0x1010, pid=2, time=7)
        data.sample(0x1010, pid=1, time=8)
        self.assertEqual(counts(top(data.as_file())), {"parent": 1, "[unknown]": 1, "later.so": 1})

    def test_a_mapping_inside_another_leaves_both_ends_at_their_offsets(self):
        for new_encoding in False, True:
            data = PerfData()
            data.map("/bin/app", 0x10000, size=0x3000, offset=0x1000)
            data.map("/lib/inner.so", 0x11000, time=2)
            data.list_symbols("/bin/app", [(0x7000, 0x20, "high"), (0x5000, 0x20, "low")],
                              address=0x5000, offset=0x1000, new_encoding=new_encoding)
            for address in 0x10010, 0x11010, 0x12010, 0x12010:
                data.sample(address)
            self.assertEqual(counts(top(data.as_file()), "functions"),
                             {"high": 2, "low": 1, "[unknown]": 1})

    def test_a_chain_leads_from_the_program_into_a_kernel_that_has_moved(self):
        data = PerfData()
        data.map("[kernel.kallsyms]_text", 0x9000, offset=0x9000, mode=KERNEL)
        data.map("/bin/app", 0x1000)
        data.list_symbols("/bin/app", [(0, 16, "main"), (16, 16, "save")], 0, 0, False)
        # The return address into main is the first byte of save.
        data.sample(0x9110, mode=KERNEL,
                    chain=(CONTEXT_KERNEL, 0x9114, CONTEXT_USER, 0x1018, 0x1010))
        with tempfile.NamedTemporaryFile("w") as symbols:
            print("4000 T _text\n4100 T vfs_write\n4200 T _etext", file=symbols, flush=True)
            document = top(data.as_file(), "--kallsyms", symbols.name, "--inclusive")
        self.assertEqual(counts(document, "functions"), {"vfs_write": 1, "save": 0, "main": 0})
        save = top(data.as_file(), "--callers", "save")["events"][0]["functions"][0]
        self.assertEqual([caller["name"] for caller in save["callers"]], ["main"])

    def test_self_cost_is_the_same_with_and_without_the_chains(self):
        data = PerfData()
        data.map("/bin/app", 0x1000)
        data.map("/lib/library.so", 0x2000)
        for number in range(200_000):  # more different ones than the reader sums at once
            data.sample(0x2000 if number % 4 else 0x1000, chain=(CONTEXT_USER, 1, 9 + number))
        for options in (), ("--inclusive",):
            self.assertEqual(counts(top(data.as_file(), *options)),
                             {"app": 50_000, "library.so": 150_000})

    def test_members_of_a_sampled_group_weigh_what_they_counted(self):
        data = PerfData(((0, 0), (0, 1)), fields=ID | READ)
        data.map("/bin/one", 0x1000)
        data.map("/bin/other", 0x2000)
        data.sample(0x1000, time=10, counts=(100, 30))
        data.sample(0x2000, time=20, counts=(200, 40))
        objects = top(data.as_file())["events"][1]["objects"]
        self.assertEqual([(row["name"], row["weight"]) for row in objects],
                         [("one", 30), ("other", 10)])

    def test_a_loss_that_is_reported_twice_counts_once(self):
        data = two_events()
        data.add(2, data.pack("QQ", 100, 7))
        data.add(13, data.pack("Q", 7))
        self.assertEqual(top(data.as_file())["lost"], 7)


class Damage(unittest.TestCase):
    def test_a_file_cut_anywhere_gives_its_whole_samples_and_says_so(self):
        data = two_events()
        whole = data.as_file()
        ends = [whole.rindex(record) + len(record) for record in data.records[2:]]
        for size in range(8, len(whole), 23):
            document = top(whole[:size])
            expected = sum(end <= size for end in ends)
            if expected == 0:
                self.assertIn("cut short before its first sample", document["error"])
            else:
                self.assertEqual(sum(event["samples"] for event in document["events"]), expected)
                self.assertTrue(document["truncated"], size)

    def test_the_file_of_a_perf_that_was_killed_is_read_to_its_end(self):
        for tail in b"", bytes(100):
            document = top(two_events().as_file(finished=False) + tail)
            self.assertEqual(counts(document), {"app": 2, "library.so": 1})
            self.assertTrue(document["truncated"])

    def test_each_unreadable_file_is_refused_with_its_cause(self):
        mixed, stray = two_events(), PerfData(((0, 0), (0, 1)))
        trace, packed = PerfData(), PerfData()
        mixed.records.insert(3, b"\x89PNG\x01 is no text\n")
        stray.sample(0x1000, event=5)
        trace.add(71, trace.pack("Q", 0))
        packed.add(81, b"this is not zstd")
        for content, cause in ((mixed.as_pipe(), "starts no valid record"),
                               (stray.as_file(), "do not fit the events"),
                               (trace.as_file(), "hardware trace"),
                               (packed.as_file(), "zstd"),
                               (PerfData().as_pipe(), "holds no samples"),
                               (PerfData(()).as_file(), "declares no events"),
                               (PerfData([(0, 0)] * 1025).as_pipe(), "more than 1024 events"),
                               (b"PERFFILE" + bytes(200), "version 1")):
            self.assertIn(cause, top(content)["error"])


if __name__ == "__main__":
    unittest.main()
