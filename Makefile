BUILD ?= build
CFLAGS ?= -O2 -g
LIBRARIES = libpq libmariadb sqlite3 libserialport jansson inih libsodium libmicrohttpd libcurl

ALL_CPPFLAGS := -D_GNU_SOURCE -Isrc -Idrivers \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES))) $(CPPFLAGS)
ALL_CFLAGS = -std=c11 -pthread -Wall -Wextra -Werror -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wno-format-truncation $(CFLAGS)
ALL_LIBS := -Wl,--as-needed $(shell pkg-config --libs $(LIBRARIES)) -lunistring -lm $(LDLIBS)

SOURCES = $(filter-out src/cli/main.c,$(wildcard src/*/*.c drivers/*/*.c))
OBJECTS = $(SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/embedded.o
EMBEDDED = $(sort $(wildcard sql/*/*.sql))

$(BUILD)/smsbridge: $(BUILD)/src/cli/main.o $(BUILD)/libsmsbridge.a
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LIBS)

$(BUILD)/libsmsbridge.a: $(OBJECTS)
	rm -f $@ && $(AR) rcsD $@ $^

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/embedded.o: scripts/embed $(EMBEDDED)
	@mkdir -p $(@D)
	scripts/embed $(EMBEDDED) | $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -c -o $@ -x c -

$(BUILD)/tests/unit/%: $(BUILD)/tests/unit/%.o $(BUILD)/libsmsbridge.a
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ $(ALL_LIBS) -lcmocka

.SECONDARY:
-include $(wildcard $(BUILD)/*/*/*.d)
