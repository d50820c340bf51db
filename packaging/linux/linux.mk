# Installing on Linux, and the source and Debian packages.

PREFIX ?= /usr/local
LINUX = packaging/linux
DIST = smsbridge-$(VERSION)
DISTRIBUTED = $(filter-out $(BUILD) build node_modules,$(wildcard *)) .ci .clang-format .clang-tidy \
	.flake8 .gitignore
SHARE = $(DESTDIR)$(PREFIX)/share
UNITDIR ?= $(PREFIX)/lib/systemd/system

# A configuration that is there is never replaced.
install: $(BUILD)/smsbridge
	install -D -m 755 $< $(DESTDIR)$(PREFIX)/bin/smsbridge
	install -d $(DESTDIR)$(UNITDIR) $(SHARE)/man/man1 $(SHARE)/man/man5
	sed 's|@BINDIR@|$(PREFIX)/bin|' $(LINUX)/smsbridge.service >$(DESTDIR)$(UNITDIR)/smsbridge.service
	$(LINUX)/manual $< 1 >$(SHARE)/man/man1/smsbridge.1
	$(LINUX)/manual $< 5 >$(SHARE)/man/man5/smsbridge.conf.5
	chmod 644 $(DESTDIR)$(UNITDIR)/smsbridge.service $(SHARE)/man/man*/smsbridge.*
	install -D -m 644 $(LINUX)/smsbridge.sysusers $(DESTDIR)$(PREFIX)/lib/sysusers.d/smsbridge.conf
	install -D -m 644 $(LINUX)/smsbridge.tmpfiles $(DESTDIR)$(PREFIX)/lib/tmpfiles.d/smsbridge.conf
	install -D -m 644 $(LINUX)/completion.bash $(SHARE)/bash-completion/completions/smsbridge
	install -D -m 644 -t $(SHARE)/smsbridge $(LINUX)/77-smsbridge.rules conf/*.conf
	install -D -m 644 -t $(SHARE)/smsbridge/monitoring conf/monitoring/*
	install -D -m 644 -t $(SHARE)/smsbridge/systemd $(LINUX)/hooks.conf
	install -D -m 644 -t $(SHARE)/doc/smsbridge README.md
	install -D -m 644 -t $(SHARE)/doc/smsbridge/docs docs/*
	test -e $(DESTDIR)/etc/smsbridge/smsbridge.conf || \
		install -D -m 644 conf/smsbridge.conf $(DESTDIR)/etc/smsbridge/smsbridge.conf

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/$(DIST).tar.gz --transform 's|^|$(DIST)/|' --exclude __pycache__ \
		--exclude node_modules --sort name --owner 0 --group 0 $(DISTRIBUTED)

deb: dist
	$(INSTALL_PACKAGES) deb
	rm -rf $(BUILD)/deb && mkdir $(BUILD)/deb
	tar -xzf $(BUILD)/$(DIST).tar.gz -C $(BUILD)/deb
	cp -r $(LINUX)/debian $(BUILD)/deb/$(DIST)
	sed -i 's/@VERSION@/$(VERSION)/' $(BUILD)/deb/$(DIST)/debian/changelog
	cd $(BUILD)/deb/$(DIST) && env -u MAKEFLAGS -u BUILD dpkg-buildpackage --build=binary --no-sign -j$(JOBS)
	cp $(BUILD)/deb/smsbridge_$(VERSION)_*.deb $(BUILD)

test-linux: deb
	$(INSTALL_PACKAGES) harness test-linux
	@$(MAKE) $(QUICKLY)
	SMSBRIDGE=$(BUILD)/smsbridge $(PYTHON) -m pytest tests/e2e/linux.py

.PHONY: install dist deb test-linux
