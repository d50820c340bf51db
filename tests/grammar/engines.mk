# Other engines and ways to them than `make test` has; see docs/development.md.

MYSQL_VERSIONS ?= 8.4 9.6
ENGINE_TESTS = SMSBRIDGE=$(BUILD)/smsbridge $(PYTHON) -m pytest -q -n $(or $(WORKERS),4) -m 'not slow'
DRIVER_UNITS = $(addprefix $(BUILD)/tests/unit/database/test_,database database_server notify)
WRAPPED = run script begin commit rollback find_layout

test-odbc:
	$(INSTALL_PACKAGES) harness test
	@$(MAKE) $(QUICKLY) $(BUILD)/smsbridge $(DRIVER_UNITS)
	SMSBRIDGE_THROUGH_ODBC=1 $(ENGINE_TESTS) --only-on=postgres --ignore-glob '*/test_drivers*' \
		--ignore-glob '*/test_hosts.py' tests/e2e

# MYSQL_PREFIX names an installation to use in place of conda-forge's.
MYSQL_PREFIXES = $(or $(MYSQL_PREFIX),$(MYSQL_VERSIONS:%=$(abspath $(BUILD))/mysql-%))

test-mysql: $(MYSQL_PREFIXES:%=%/bin/mysqldump)
	$(INSTALL_PACKAGES) harness test
	@$(MAKE) $(QUICKLY) $(BUILD)/smsbridge $(DRIVER_UNITS)
	failed=0; for prefix in $(MYSQL_PREFIXES); do \
		$$prefix/bin/mysqld --version; \
		SMSBRIDGE_MYSQL_BIN=$$prefix/bin $(ENGINE_TESTS) --only-on=mysql \
			$(or $(TESTS),tests/e2e) || failed=1; \
	done; exit $$failed

$(abspath $(BUILD))/mysql-%/bin/mysqldump:
	micromamba create -y -p $(@:%/bin/mysqldump=%) -c conda-forge \
		$(if $(filter 5.%,$*),mysql=$*,mysql-server=$* mysql-client=$*)

test-galera:
	$(INSTALL_PACKAGES) harness test test-slow
	@$(MAKE) $(QUICKLY) $(BUILD)/smsbridge
	SMSBRIDGE=$(BUILD)/smsbridge $(PYTHON) -m pytest -q tests/e2e/database/test_galera.py

test-grammar:
	$(INSTALL_PACKAGES) harness test-grammar node
	@$(MAKE) $(QUICKLY) $(BUILD)/smsbridge $(BUILD)/tests/grammar/statements
	@$(MAKE) $(BUILD)/grammar/plsql.cjs
	SMSBRIDGE_BUILD=$(BUILD) $(PYTHON) -m pytest -q -n $(JOBS) tests/grammar

# The parser's modules load only through a bundler.
$(BUILD)/grammar/plsql.cjs: tests/grammar/plsql.cjs
	npm install --ignore-scripts --prefix $(@D) dt-sql-parser@4.0.0-beta.4.11 esbuild@0.21.5
	NODE_PATH=$(@D)/node_modules $(@D)/node_modules/.bin/esbuild --bundle --platform=node \
		--outfile=$@ $<

$(BUILD)/tests/grammar/statements: %: %.o $(BUILD)/libsmsbridge.a
	$(LINK) $(WRAPPED:%=-Wl,--wrap=session_%)

.PHONY: test-odbc test-mysql test-galera test-grammar
