# The SMPP client against others' centres, and as tshark reads it.

SMPP_MODULES = $(BUILD)/smpp/node_modules

# In a network of its own, where whoever runs it may capture packets.
test-smpp:
	$(INSTALL_PACKAGES) harness test-smpp test-kernel node
	@$(MAKE) $(QUICKLY) $(BUILD)/smsbridge $(SMPP_MODULES)/.package-lock.json $(KERNEL)/linux
	SMSBRIDGE=$(BUILD)/smsbridge NODE_PATH=$(abspath $(SMPP_MODULES)) \
		SMSBRIDGE_KERNEL=$(KERNEL) PYTHONPATH=tests/kernel \
		bwrap --bind / / --dev /dev --unshare-net --cap-add CAP_NET_RAW --die-with-parent \
		$(PYTHON) -m pytest -q tests/e2e/smpp/peers.py $(PYTEST_FLAGS)

$(SMPP_MODULES)/.package-lock.json: tests/smpp/package-lock.json
	@mkdir -p $(BUILD)/smpp && cp tests/smpp/package*.json $(BUILD)/smpp
	npm ci --prefix $(BUILD)/smpp --ignore-scripts --no-audit --no-fund --loglevel=error

.PHONY: test-smpp
