POOL_BENCH = $(BUILD)/tests/bench/pool/time_pool

$(POOL_BENCH): $(POOL_BENCH).o $(BUILD)/libsmsbridge.a
	$(LINK)

bench-pool:
	$(INSTALL_PACKAGES) harness bench-pool
	@$(MAKE) $(QUICKLY) $(POOL_BENCH)
	@$(PYTHON) tests/bench/pool/race.py $(POOL_BENCH)

.PHONY: bench-pool
