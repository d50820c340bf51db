# docs/development.md describes the targets.

BUILD ?= build
CFLAGS ?= -O2 -g -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -fstack-protector-strong \
	-fstack-clash-protection -fPIE
LDFLAGS ?= -pie -Wl,-z,relro,-z,now
JOBS ?= $(shell nproc)
PYTHON ?= /usr/bin/python3
FUZZ_SECONDS ?= 30
BENCH ?= $(patsubst tests/bench/bench_%.py,%,$(sort $(wildcard tests/bench/bench_*.py)))
VERSION := $(shell cut -s -d '"' -f 2 src/base/version.h)
MAKEFLAGS += --no-print-directory

LIBRARIES = libpq libmariadb sqlite3 jansson libsodium libmicrohttpd libcurl odbc libzip expat xlsxwriter \
	libpcre2-8 gnutls
LIBRARIES_FOUND = pkg-config --exists $(LIBRARIES)
PACKAGES = build
ALL_CPPFLAGS := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64 -Isrc -Idrivers $(CPPFLAGS) \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES) 2>/dev/null))
ALL_LIBS := -Wl,--as-needed $(shell pkg-config --libs $(LIBRARIES) 2>/dev/null) -lunistring -lcsv -lm \
	$(LDLIBS)
WARNINGS = -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wformat-security \
	-Wno-format-truncation -Wno-unknown-warning-option
ALL_CFLAGS = -std=c11 -pthread $(WARNINGS) $(WERROR) $(CFLAGS)

# The ARMv6 that 32-bit Raspberry Pi OS builds for has no instructions for 64-bit atomics.
ifneq ($(filter arm%,$(shell $(CC) -dumpmachine 2>/dev/null)),)
ALL_LIBS += -latomic
endif

ifeq ($(WITH_ZOOKEEPER),1)
PACKAGES += zookeeper
ALL_CPPFLAGS += -DWITH_ZOOKEEPER=1
ALL_LIBS += -lzookeeper_mt
endif

COMPILE = $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS)
LINK = $(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LIBS)

ALL_SOURCES = $(wildcard src/*/*.c src/*/*/*.c drivers/*/*.c)
UNIT_SOURCES = $(wildcard tests/unit/*/test_*.c)
WINDOWS_ONLY = %_windows.c src/base/windows/% src/cli/service.c
POSIX_ONLY = %_posix.c src/base/posix/%
OTHER_SYSTEM = $(WINDOWS_ONLY)
SOURCES = $(filter-out src/cli/main.c $(OTHER_SYSTEM),$(ALL_SOURCES))
EMBEDDED = $(sort $(wildcard sql/*/*.sql web/*.* web/*/*.* web/*/*/*.*) docs/openapi.json)
UNITS = $(basename $(filter-out $(OTHER_SYSTEM),$(UNIT_SOURCES)))
UNIT_HELPERS = $(wildcard tests/unit/*.c)
THREAD_UNITS = $(filter tests/unit/pool/%,$(UNITS))
FUZZERS = $(basename $(wildcard tests/fuzz/fuzz_*.c))

# The program

$(BUILD)/smsbridge: $(BUILD)/src/cli/main.o $(BUILD)/libsmsbridge.a
	$(LINK)

$(BUILD)/libsmsbridge.a: $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/embedded.o
$(BUILD)/libhelpers.a: $(UNIT_HELPERS:%.c=$(BUILD)/%.o)
$(BUILD)/libsmsbridge.a $(BUILD)/libhelpers.a:
	@rm -f $@ && $(AR) rcsD $@ $^

$(BUILD)/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/embedded.o: scripts/embed $(EMBEDDED) $(BUILD)/flags
	scripts/embed $(EMBEDDED) | $(COMPILE) -c -o $@ -x c -

# Touched when the flags change, so that everything is then compiled again.
$(BUILD)/flags: FORCE
	@{ $(LIBRARIES_FOUND) && $(COMPILE) -E -include unistr.h -include csv.h -x c /dev/null; } \
		>/dev/null 2>&1 || { echo "Missing packages: $$(scripts/packages missing $(PACKAGES))"; \
		echo "To install them: scripts/packages install $(PACKAGES)"; exit 1; } >&2
	@mkdir -p $(@D)
	@flags='$(ALL_CPPFLAGS) $(ALL_CFLAGS) $(LDFLAGS)'; echo "$$flags" | cmp -s - $@ || echo "$$flags" >$@

$(UNITS:%=$(BUILD)/%): %: %.o $(BUILD)/libhelpers.a $(BUILD)/libsmsbridge.a
	$(LINK) -lcmocka

$(FUZZERS:%=$(BUILD)/%): %: %.o $(BUILD)/libsmsbridge.a
	$(LINK) -fsanitize=fuzzer

# Targets that install packages build in a second make, which looks the libraries up afresh.

INSTALL_PACKAGES = @scripts/packages install $(PACKAGES)
QUICKLY = -s -j$(JOBS)
SANITIZED = -O1 -g1 -fno-omit-frame-pointer -fno-sanitize-recover=all
ASAN = BUILD=$(BUILD)/asan WERROR=-Werror WITH_ZOOKEEPER=1 \
	CFLAGS='$(SANITIZED) -fsanitize=address,undefined'
TSAN = BUILD=$(BUILD)/tsan WERROR=-Werror CFLAGS='$(SANITIZED) -fsanitize=thread' \
	ALL_SOURCES='$(wildcard src/base/*.c src/base/*/*.c src/pool/*.c)' UNIT_HELPERS=tests/unit/pool_rig.c
FUZZ = BUILD=$(BUILD)/fuzz CC=clang \
	CFLAGS='$(SANITIZED) -fPIE -fsanitize=address,undefined,fuzzer-no-link'
RELEASE_UNITS = $(UNITS:%=$(BUILD)/%)
ASAN_UNITS = $(UNITS:%=$(BUILD)/asan/%)
TSAN_UNITS = $(THREAD_UNITS:%=$(BUILD)/tsan/%)

demo:
	$(INSTALL_PACKAGES) demo
	$(MAKE) $(QUICKLY)
	$(BUILD)/smsbridge demo

asan:
	@$(MAKE) $(QUICKLY) $(ASAN) $(BUILD)/asan/smsbridge $(ASAN_UNITS)

# The console's linters, and the driver of its tests.
NODE_TOOLS = node_modules/.package-lock.json
$(NODE_TOOLS): package-lock.json
	@scripts/packages install node
	npm ci --ignore-scripts --no-audit --no-fund --loglevel=error

test-programs:
	@echo "Building for release, and with the sanitizers"
	@$(MAKE) $(QUICKLY) $(BUILD)/smsbridge $(RELEASE_UNITS) $(BUILD)/tests/grammar/statements
	@$(MAKE) asan
	@$(MAKE) $(QUICKLY) $(TSAN) $(TSAN_UNITS)

test: $(NODE_TOOLS)
	$(INSTALL_PACKAGES) zookeeper harness test browser
	@$(MAKE) test-programs
	@$(BUILD)/tests/grammar/statements Oracle tests/grammar/layouts.conf >$(BUILD)/statements.log 2>&1 || \
		{ tail $(BUILD)/statements.log; exit 1; }
	@$(PYTHON) scripts/run-tests $(ASAN_UNITS) $(TSAN_UNITS) $(RELEASE_UNITS) \
		--console $(BUILD)/asan/smsbridge \
		--e2e $(BUILD)/asan/smsbridge 'not slow' --e2e $(BUILD)/smsbridge 'main_job and not slow'

test-slow:
	$(INSTALL_PACKAGES) zookeeper harness test test-slow
	@$(MAKE) asan
	@$(PYTHON) scripts/run-tests --e2e $(BUILD)/asan/smsbridge slow

torture:
	$(INSTALL_PACKAGES) harness
	@$(MAKE) $(QUICKLY)
	SMSBRIDGE=$(BUILD)/smsbridge $(PYTHON) tests/e2e/run_torture.py $(TORTURE)

fuzz:
	$(INSTALL_PACKAGES) fuzz
	@$(MAKE) $(QUICKLY) $(FUZZ) $(FUZZERS:%=$(BUILD)/fuzz/%)
	@scripts/fuzz $(FUZZ_SECONDS) $(FUZZERS:%=$(BUILD)/fuzz/%)

bench:
	$(INSTALL_PACKAGES) harness bench
	@$(MAKE) $(QUICKLY)
	@status=0; for name in $(BENCH); do \
		SMSBRIDGE=$(BUILD)/smsbridge $(PYTHON) tests/bench/bench_$$name.py || status=1; \
	done; exit $$status

# Style and static checks

C_FILES = $(wildcard src/*/*.[ch] src/*/*/*.[ch] drivers/*/*.[ch] tests/*/*.[ch] tests/*/*/*.[ch])
SCRIPTS = $(wildcard scripts/* .ci/run tests/cross/sysroot tests/cross/debian-root \
	$(addprefix tests/kernel/,init serve gadget) packaging/linux/manual \
	$(addprefix packaging/windows/,libraries make-msi))
LINTERS = lint-format lint-includes lint-python lint-shell lint-web
TIDY = $(patsubst %,tidy/%,$(filter-out $(OTHER_SYSTEM),$(filter %.c,$(C_FILES))))
# How many states the analyzer explores in each function. Clang's own 225000 takes seven times as
# long, and reaches hardly any more code.
ANALYZER_STATES ?= 25000

lint:
	$(INSTALL_PACKAGES) zookeeper lint node
	@$(MAKE) $(QUICKLY) --keep-going --output-sync WITH_ZOOKEEPER=1 $(LINTERS) $(TIDY)

lint-format:
	clang-format --dry-run --Werror $(C_FILES)

lint-includes:
	$(PYTHON) scripts/check-includes

lint-python:
	$(PYTHON) -m flake8 . $(shell grep -l '^#!.*python' $(SCRIPTS))

lint-shell:
	shellcheck $(shell grep -l '^#!.*sh$$' $(SCRIPTS))

lint-web: $(NODE_TOOLS)
	npm run --silent lint

# The other files meet -Werror in `make asan`.
$(TIDY): tidy/%:
	@$(if $(filter src/% drivers/% tests/unit/%,$*),,$(COMPILE) -Werror -fsyntax-only $*)
	@clang-tidy --quiet $* -- $(ALL_CPPFLAGS) -std=c11 $(WARNINGS) -fno-caret-diagnostics \
		-Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_STATES)

format: $(NODE_TOOLS)
	@clang-format -i $(C_FILES)
	@npm run --silent format

clean:
	rm -rf $(BUILD)

.PHONY: demo asan test-programs test test-slow torture fuzz bench lint $(LINTERS) $(TIDY) format clean FORCE
.DELETE_ON_ERROR:
include $(wildcard tests/*/*.mk tests/bench/*/*.mk packaging/*/*.mk)
-include $(wildcard $(BUILD)/src/*/*.d $(BUILD)/src/*/*/*.d $(BUILD)/drivers/*/*.d $(BUILD)/tests/*/*.d \
	$(BUILD)/tests/*/*/*.d)
