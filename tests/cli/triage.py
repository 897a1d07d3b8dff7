import unittest

from service import ServiceTest


class Triage(ServiceTest):
    def setUp(self):
        super().setUp()
        self.write_job()
        self.culprit = self.commit("Inline less", find_class=1.3, emit=1.25)
        self.hunt()

    def states(self, *arguments):
        return {entry["function"]: (entry["triage"], entry["triage_note"])
                for entry in self.bisect_json(*arguments)["regressions"]}

    def test_a_state_and_its_note_show_in_every_view(self):
        self.bisect("triage", self.culprit[:7], "ack", "--note", "bug 4711, größer")
        both = dict.fromkeys(["emit", "find_class"], ("acknowledged", "bug 4711, größer"))
        self.assertEqual(self.states("list"), both)
        self.assertEqual(self.states("triage", self.culprit), both)
        self.assertEqual(self.states("triage"), {})
        self.assertIn(b"acknowledged: bug 4711", self.bisect("show", self.culprit).stdout)
        self.bisect("triage", self.culprit, "open")
        self.assertEqual(self.states("triage"), dict.fromkeys(both, ("open", None)))

    def test_one_function_is_triaged_alone_and_keeps_its_state_when_found_again(self):
        self.bisect("triage", self.culprit, "will-not-fix", "--function", "emit")
        self.hunt("--fresh")
        self.assertEqual(self.states("list"),
                         {"emit": ("wont_fix", None), "find_class": ("open", None)})

    def test_mistakes_are_named_and_change_nothing(self):
        self.assert_refused("is not a state", "triage", self.culprit, "closed")
        self.assert_refused("has no finding about", "triage", self.first, "invalid")
        self.assert_refused("no such regression", "triage", self.culprit, "invalid",
                            "--function", "scan")
        self.assert_refused("--note needs", "triage", self.culprit, "--note", "why")
        self.assert_refused("longer than", "triage", self.culprit, "invalid", "-m", "n" * 2001)
        self.assertEqual(len(self.states("triage")), 2)


if __name__ == "__main__":
    unittest.main()
