"""A state folder that version 1.0.0 left in mid-stride opens whole, and its work is finished."""

import fcntl
import json
import sqlite3
import struct
import subprocess
import unittest

from released_state import ReleasedState
from service import LIST


class Upgrade(ReleasedState):
    def version(self):
        return self.sql("PRAGMA user_version")[0][0]

    def dump(self, name="bisect.db"):
        return subprocess.check_output(["sqlite3", self.state / name, ".dump"])

    def hold(self, name):
        file = open(self.state / "work" / name, "w")
        self.addCleanup(file.close)
        fcntl.fcntl(file, fcntl.F_OFD_SETLK, struct.pack("h30x", fcntl.F_WRLCK))
        return file

    def test_every_row_index_and_trigger_is_kept_and_so_is_a_copy(self):
        self.unpack()
        names = set(self.sql("SELECT type, name FROM sqlite_schema WHERE sql IS NOT NULL"))
        queries = []
        for table in [name for kind, name in names if kind == "table"]:
            if table in ("history", "sqlite_sequence"):
                continue
            columns = self.sql("SELECT name FROM pragma_table_info(?)", table)
            queries.append(f"SELECT {', '.join(name for name, in columns)} FROM {table}")
        rows, before = {query: set(self.sql(query)) for query in queries}, self.dump()
        self.assertIn(b"bisect.db.format-7", self.bisect("list").stderr)
        for query in queries:
            self.assertEqual(set(self.sql(query)), rows[query], query)
        self.assertEqual(names - set(self.sql("SELECT type, name FROM sqlite_schema")), set())
        self.assertEqual(self.sql("PRAGMA integrity_check"), [("ok",)])
        self.assertIn(("attempt", 44), self.sql("SELECT * FROM sqlite_sequence"))
        self.assertEqual(self.dump("bisect.db.format-7"), before)
        self.assertEqual(self.sql("SELECT DISTINCT metric FROM finding"), [("time",)])

    def test_a_candidate_fix_leaves_the_history_and_nothing_else_does(self):
        self.unpack()
        (fix,), = self.sql("SELECT sha FROM revision WHERE subject = 'Candidate fix'")
        views = [f"SELECT sha, * FROM {view}"
                 for view in ("function_runs", "function_history", "benchmark_history")]
        before = [set(self.sql(view)) for view in views]
        self.assertEqual(self.bisect("export", "csv").stdout.count(fix.encode()), 0)
        for view, rows in zip(views, before):
            self.assertEqual({row[0] for row in rows - set(self.sql(view))}, {fix})
        self.assertEqual(self.sql("SELECT sha FROM point WHERE variant != ''"), [(fix,)])

    def test_history_is_put_in_the_order_of_ancestry(self):
        self.unpack()
        (hunt,), = self.sql("SELECT hunt FROM line_point ORDER BY position DESC LIMIT 1")
        line = [point for point, in self.sql(
            "SELECT point FROM line_point WHERE hunt = ? ORDER BY position", hunt)]
        self.sql("UPDATE point SET committed_at = 1000 - id")
        # Two more points become a branch that forked at the first, and that the third merged.
        self.sql("UPDATE line_point SET is_merge = 1 WHERE point = ?", line[2])
        self.sql("INSERT INTO line_point VALUES (?, ?, 0, ?, NULL, 0)", hunt, line[2], line[0])
        for position, point in enumerate([902, 901], 1):
            self.sql("INSERT INTO point SELECT ?1, job, json_object('cc', ?1), component, sha, 5"
                     " FROM point WHERE id = ?2", point, line[0])
            self.sql("INSERT INTO line_point VALUES (?, ?, ?, ?, 'cc', 0)",
                     hunt, line[2], position, point)
        self.bisect("status")
        expected = line[:2] + [902, 901] + line[2:]
        order = self.sql("SELECT point FROM point_order ORDER BY place, point")
        self.assertEqual([point for point, in order if point in expected], expected)

    def test_the_views_look_a_function_up_and_do_not_read_all_counts(self):
        self.unpack()
        self.bisect("list")
        for view in "function_runs", "function_history":
            plan = self.sql(f"EXPLAIN QUERY PLAN SELECT * FROM {view}"
                            " WHERE benchmark = 'regex' AND function = 'scan'")
            self.assertRegex("\n".join(row[-1] for row in plan), r"SEARCH function .*name=\?")

    def test_a_failure_gets_the_metric_of_its_job(self):
        self.unpack()
        self.sql("UPDATE finding SET kind = 'crashes'")
        self.sql("UPDATE config SET snapshot = json_set(snapshot, '$.metric', 'size')")
        self.bisect("status")
        self.assertEqual(self.sql("SELECT DISTINCT metric FROM finding"), [("size",)])

    def finish(self):
        (message_id,), = self.sql("SELECT message_id FROM message")
        # The fixture has no mirror, as that is named after the repository's path.
        self.bisect("submit", self.jobs["cc-O2"], "--good", self.first, "--state", "other")
        (self.folder / "other/mirrors").rename(self.state / "mirrors")
        self.follow()
        self.assertEqual(self.sql("SELECT DISTINCT state FROM hunt"), [("done",)])
        found = {(each["job"], each["function"], each["first_bad"])
                 for each in self.bisect_json("list", "--status", "confirmed")["regressions"]}
        self.assertEqual(found, {(job, *finding) for job in self.jobs for finding in
                                 [("find_class", self.reported), ("scan", self.culprit)]})
        waited, new = self.server.messages(LIST)
        self.assertEqual(waited["Message-ID"], f"<{message_id}>")
        self.assertIn(self.culprit[:12], new["Subject"])
        self.assertEqual([job["baseline"] for job in self.bisect_json("status")["jobs"]],
                         [self.tip, self.tip])

    def test_results_that_waited_are_taken_and_the_hunts_and_the_message_go_on(self):
        self.resume("state-2")

    def test_a_folder_of_database_format_18_goes_on_too(self):
        self.resume("state-3")

    def resume(self, fixture):
        self.unpack(self.mail_server(tls=None, login=False).settings["smtp"], fixture)
        results = {kind: json.loads((self.state / f"work/{number}.result").read_text())["result"]
                   for number, kind in self.sql("SELECT id, kind FROM attempt")}
        self.finish()
        self.assertIn((results["measure"]["a"]["recording"],),
                      self.sql("SELECT recording FROM run"))
        self.assertIn((results["build"]["builds"]["regex"]["seconds"],),
                      self.sql("SELECT seconds FROM build"))

    def test_nothing_is_migrated_beneath_an_older_daemon_or_hunt(self):
        self.unpack()
        for name in ["daemon.lock", "engine.lock", "hunt-5.lock"]:
            with self.hold(name):
                self.assert_refused("older bisect is using it", "status")
                self.assert_refused("older bisect is using it", "cancel", "5")
        self.assertEqual(self.version(), 7)
        with self.hold("38.lock"):
            self.bisect("status")
        self.assertGreater(self.version(), 7)

    def test_commands_that_start_together_upgrade_once(self):
        self.unpack()
        self.sql("PRAGMA journal_mode = WAL")
        commands = [subprocess.Popen(self.command("list"), stdout=subprocess.DEVNULL,
                                     stderr=subprocess.PIPE) for _ in range(4)]
        said = b"".join(command.communicate()[1] for command in commands)
        self.assertEqual([command.returncode for command in commands], [0] * 4, said)
        self.assertEqual(said.count(b"upgrading"), 1)

    def assert_not_upgraded(self, cause):
        before = self.dump()
        self.assert_refused(cause, "status")
        self.assertEqual((self.version(), self.dump()), (7, before))

    def test_a_stray_reference_stops_the_upgrade_and_is_named(self):
        self.unpack()
        self.sql("UPDATE finding SET good_point = 999")
        self.assert_not_upgraded('"finding" refers to a missing row of "point"')

    def test_a_view_that_would_not_work_stops_the_upgrade_and_is_named(self):
        self.unpack()
        self.sql("CREATE VIEW mine AS SELECT name FROM job JOIN point ON variant = ''"
                 " JOIN (SELECT '' AS variant)")
        self.assert_not_upgraded("view mine")

    def test_there_is_no_upgrade_without_the_copy(self):
        self.unpack()
        (self.state / "bisect.db.format-7").mkdir()
        self.assert_not_upgraded("bisect.db.format-7")

    def test_a_new_kind_of_hunt_mails_nobody_and_enters_no_history_unless_it_asks(self):
        self.unpack()
        self.bisect("status")
        database = sqlite3.connect(self.state / "bisect.db")
        self.addCleanup(database.close)
        database.executescript("""
            INSERT INTO hunt_kind (name) VALUES ('new');
            UPDATE hunt SET kind = 'new' WHERE id = 1;
            DELETE FROM history""")
        for flag in (0, 1):
            database.executescript(f"""
                UPDATE hunt_kind SET mails = {flag}, is_history = {flag} WHERE name = 'new';
                UPDATE hunt SET state = 'concluded' WHERE id = 1;
                UPDATE hunt SET state = 'done' WHERE id = 1;
                INSERT INTO observation (hunt, build, earlier, reason)
                SELECT 1, id, 0, '' FROM build""")
            for table in ("news", "history", "function_history", "benchmark_history"):
                self.assertEqual(self.sql(f"SELECT count(*) > 0 FROM {table}"), [(flag,)], table)
        self.assertEqual(self.sql("SELECT * FROM history JOIN point ON id = point"
                                  " WHERE variant != ''"), [])


if __name__ == "__main__":
    unittest.main()
