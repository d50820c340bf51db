# The console's tests on other databases and in another browser. `make test` uses SQLite and Chromium.

CONSOLE_ROWS ?= 200000
CONSOLE_MAIN_TESTS = $(addprefix tests/console/,find.test.js messages.test.js send.test.js)
RUN_CONSOLE_TESTS = SMSBRIDGE=$(BUILD)/smsbridge node --test --test-concurrency=2

test-console-engines: $(BUILD)/smsbridge node_modules/.package-lock.json
	$(INSTALL_PACKAGES) harness test
	CONSOLE_ENGINE=postgres CONSOLE_ROWS=$(CONSOLE_ROWS) $(RUN_CONSOLE_TESTS) $(CONSOLE_MAIN_TESTS)
	CONSOLE_ENGINE=mysql CONSOLE_ROWS=$(CONSOLE_ROWS) $(RUN_CONSOLE_TESTS) $(CONSOLE_MAIN_TESTS)

test-console-firefox: $(BUILD)/smsbridge node_modules/.package-lock.json
	$(INSTALL_PACKAGES) harness test test-firefox
	CONSOLE_BROWSER=firefox $(RUN_CONSOLE_TESTS) $(CONSOLE_MAIN_TESTS)

time-console: $(BUILD)/smsbridge node_modules/.package-lock.json
	$(INSTALL_PACKAGES) harness test
	SMSBRIDGE=$(BUILD)/smsbridge node tests/console/timing.js

.PHONY: test-console-engines test-console-firefox time-console
