# The Windows build. Its targets run a second make, with the cross-compiler, in $(WINDOWS).

WINDOWS = $(BUILD)/windows
WINDOWS_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/smsbridge/windows
WINDOWS_PREFIX = $(WINDOWS_CACHE)/prefix
MSI = $(BUILD)/smsbridge-$(VERSION)-x64.msi

MINGW = x86_64-w64-mingw32
MINGW_CC = $(MINGW)-gcc-posix
MINGW_CPPFLAGS = -D_GNU_SOURCE -D_POSIX_THREAD_SAFE_FUNCTIONS -D_WIN32_WINNT=0x0A00 \
	-DWIN32_LEAN_AND_MEAN -DZIP_STATIC -DXML_STATIC -DPCRE2_STATIC -Isrc -Idrivers
MINGW_LIBS = -L$(WINDOWS_PREFIX)/lib -lpq -lmariadb -l:sqlite3.lib -l:libsodium.lib -lserialport \
	-ljansson -lmicrohttpd -lgnutls -lpcre2-8 -l:libcurl.lib -lunistring -lcsv -lodbc32 -lws2_32 \
	-lxlsxwriter -lzip -lexpat -l:zlib.lib -l:iconv.lib -lsetupapi -lshlwapi -lshell32 -lole32 \
	-Wl,-Bstatic -lpthread -lssp
CROSS = BUILD=$(WINDOWS) OTHER_SYSTEM='$(POSIX_ONLY)' CC=$(MINGW_CC) AR=$(MINGW)-ar \
	CFLAGS='-O2 -g -fstack-protector-strong' LDFLAGS=-static-libgcc ALL_LIBS='$(MINGW_LIBS)' \
	ALL_CPPFLAGS='$(MINGW_CPPFLAGS) $(addprefix -isystem $(WINDOWS_PREFIX)/,include include/mariadb)' \
	LIBRARIES_FOUND=true

WINDOWS_UNIT_SOURCES = $(filter-out $(POSIX_ONLY),$(UNIT_SOURCES))
WINDOWS_UNITS = $(WINDOWS_UNIT_SOURCES:%.c=$(WINDOWS)/%.exe)

windows:
	@scripts/packages install windows windows-libraries
	@JOBS=$(JOBS) packaging/windows/libraries $(WINDOWS_CACHE)
	@$(MAKE) $(QUICKLY) $(CROSS) $(WINDOWS)/smsbridge.exe
	@cp -u $(WINDOWS_PREFIX)/bin/*.dll $(WINDOWS)

msi: windows
	@scripts/packages install msi
	@packaging/windows/make-msi $(WINDOWS) $(WINDOWS_PREFIX)/licences $(VERSION) $(MSI)

# Wine makes a COM port of each serial port that it sees, so it gets a /dev without any.
test-windows: msi
	$(INSTALL_PACKAGES) harness test-windows
	@$(MAKE) $(QUICKLY)
	@$(MAKE) $(QUICKLY) $(CROSS) $(WINDOWS_UNITS)
	SMSBRIDGE=$(BUILD)/smsbridge SMSBRIDGE_MSI=$(MSI) SMSBRIDGE_WINDOWS=$(WINDOWS) \
		bwrap --bind / / --dev /dev --die-with-parent \
		$(PYTHON) -m pytest tests/e2e/windows.py $(wildcard tests/e2e/*/windows_*.py) $(PYTEST_FLAGS)

$(BUILD)/smsbridge.exe: $(addprefix $(BUILD)/,src/cli/main.o resources.o libsmsbridge.a)
	$(LINK)

$(UNITS:%=$(BUILD)/%.exe): %.exe: %.o $(addprefix $(BUILD)/,resources.o libhelpers.a libsmsbridge.a)
	$(LINK) -lcmocka

comma = ,
$(BUILD)/resources.o: $(addprefix packaging/windows/,smsbridge.rc smsbridge.manifest events.mc) \
		src/base/version.h $(BUILD)/flags
	$(MINGW)-windmc -h $(BUILD) -r $(BUILD) packaging/windows/events.mc
	$(MINGW)-windres --preprocessor=$(MINGW)-cpp-posix -Isrc -I$(BUILD) -Ipackaging/windows \
		-DVERSION_NUMBERS=$(subst .,$(comma),$(VERSION)) -o $@ $<

# Compiles every source for Windows without building the libraries: their headers are portable,
# so this machine's serve, in a folder that has none of its C library's.

HOST_HEADERS = $(BUILD)/host-headers
LIBRARY_HEADERS = cmocka.h csv.h jansson*.h libserialport.h microhttpd.h sodium sodium.h sqlite3.h \
	unicase.h unictype.h uninorm.h unitypes.h unistr.h unistring */curl curl \
	postgresql/*.h mariadb/* zip.h zipconf.h expat*.h */expat_config.h xlsxwriter.h xlsxwriter \
	pcre2.h gnutls
# Two things come from this machine's C library: iconv, and the iovec of GnuTLS's header.
ICONV_HEADER = typedef void *iconv_t; iconv_t iconv_open(const char *, const char *); \
	size_t iconv(iconv_t, char **, size_t *, char **, size_t *); int iconv_close(iconv_t);
CROSS_CHECKS = $(patsubst %.c,$(BUILD)/cross-check/%.o,$(filter-out $(POSIX_ONLY), \
	$(ALL_SOURCES) $(UNIT_SOURCES) $(UNIT_HELPERS)))

# The last step finds calls to a function that has no Windows twin.
check-windows:
	$(INSTALL_PACKAGES) windows test
	@rm -rf $(HOST_HEADERS) && mkdir -p $(HOST_HEADERS)/sys
	@ln -sf $(wildcard $(LIBRARY_HEADERS:%=/usr/include/%)) $(HOST_HEADERS)
	@echo '$(ICONV_HEADER)' >$(HOST_HEADERS)/iconv.h
	@echo 'struct iovec;' >$(HOST_HEADERS)/sys/uio.h
	@$(MAKE) $(QUICKLY) --keep-going --output-sync $(CROSS_CHECKS)
	@$(MINGW)-ld -r --allow-multiple-definition -o $(BUILD)/cross-check/all.o $(CROSS_CHECKS)
	@! $(MINGW)-nm -u $(BUILD)/cross-check/all.o | sed 's/.* \(.*\)/^[a-zA-Z].*[ *]\1(/' | \
		grep -f - src/base/*.h drivers/port/*.h | sed 's/$$/ is missing on Windows/' | grep .

$(BUILD)/cross-check/%.o: %.c FORCE
	@mkdir -p $(@D)
	@$(MINGW_CC) $(MINGW_CPPFLAGS) -isystem $(HOST_HEADERS) -std=c11 $(WARNINGS) -Werror -c -o $@ $<

.PHONY: windows msi test-windows check-windows
