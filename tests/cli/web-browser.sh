#!/bin/bash
# The dashboard in a real browser.
# shellcheck disable=SC2119
# shellcheck source=tests/support/lib.sh
. "$(dirname "$0")/../support/lib.sh"
# shellcheck source=tests/support/history.sh
. "$BISECT_SOURCE/tests/support/history.sh"
# shellcheck source=tests/support/web.sh
. "$BISECT_SOURCE/tests/support/web.sh"

test_a_reader_gets_from_home_to_a_finding_and_its_downloads() {
	local subject='Be slow <script>alert(1)</script> & "so" on' function='f<marquee>&g'
	{ chromium --version && chromedriver --version && /usr/bin/python3 -c 'import selenium'; } \
		>/dev/null 2>&1 || skip 'needs chromium, chromium-driver and python3-selenium'
	web_hunt "$subject" "$function"
	web_start
	HOME=$PWD no_proxy='*' /usr/bin/python3 -B "$BISECT_SOURCE/tests/support/browser.py" \
		"$site" "$subject" "$function"
	cmp saved/manifest.json state/reports/toy/*/manifest.json
	cmp saved/report.html state/reports/toy/*/report.html
	expect_text saved/manifest.json "$culprit"
}

run_tests
