# Other processors, compilers and releases of Debian than this machine's.

CROSS_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/smsbridge
DEBIAN_SUITE ?= bookworm
NEWEST_GCC = $(CROSS_CACHE)/gcc
MAIN_JOB = main_job and not slow

# Arm, under qemu-user. The build is in a folder of its own, with a launcher beside each program.

TRIPLET_arm64 = aarch64-linux-gnu
TRIPLET_armhf = arm-linux-gnueabihf
# As 32-bit Raspberry Pi OS builds. Set it to nothing for Debian's own ARMv7.
PROCESSOR_armhf ?= -marm -march=armv6+fp
QEMU_arm64 = qemu-aarch64
QEMU_armhf = qemu-arm
ARM_TRIPLET = $(TRIPLET_$*)
ARM_ROOT = $(CROSS_CACHE)/sysroot-$(DEBIAN_SUITE)-$*
ARM_BUILD = $(BUILD)/$(DEBIAN_SUITE)-$*
ARM_LIBRARIES = $(ARM_ROOT)/usr/lib/$(ARM_TRIPLET)
ARM_PROGRAMS = $(addprefix $(ARM_BUILD)/,smsbridge $(UNITS))

test-arm: test-arm64 test-armhf

# Debian's cross compilers look at their own C library before the sysroot's, unless told the folders.
test-arm64 test-armhf: test-%: $(CROSS_CACHE)/sysroot-$(DEBIAN_SUITE)-%/ready
	$(INSTALL_PACKAGES) harness test test-arm
	@PKG_CONFIG_SYSROOT_DIR=$(ARM_ROOT) PKG_CONFIG_LIBDIR=$(ARM_LIBRARIES)/pkgconfig \
		$(MAKE) $(QUICKLY) BUILD=$(ARM_BUILD) WERROR=-Werror AR=$(ARM_TRIPLET)-ar \
		CC='$(ARM_TRIPLET)-gcc --sysroot=$(ARM_ROOT) -B$(ARM_LIBRARIES)' \
		CPPFLAGS='-isystem $(ARM_ROOT)/usr/include/$(ARM_TRIPLET) -isystem $(ARM_ROOT)/usr/include' \
		LDLIBS='-Wl,-rpath-link=$(ARM_LIBRARIES):$(ARM_ROOT)/lib/$(ARM_TRIPLET)' \
		CFLAGS='$(CFLAGS) $(PROCESSOR_$*)' $(ARM_PROGRAMS)
	@for program in $(abspath $(ARM_PROGRAMS)); do \
		printf '#!/bin/sh\nexec %s "$$@"\n' "$(QEMU_$*) -L $(ARM_ROOT) $$program" >$$program.qemu; \
		chmod +x $$program.qemu; \
	done
	@$(PYTHON) scripts/run-tests $(UNITS:%=$(ARM_BUILD)/%.qemu) \
		--e2e $(ARM_BUILD)/smsbridge.qemu '$(MAIN_JOB)'

.PRECIOUS: $(CROSS_CACHE)/sysroot-%/ready
$(CROSS_CACHE)/sysroot-%/ready: scripts/packages.txt
	@scripts/packages install test-debian
	tests/cross/sysroot $(subst -, ,$*) $(@D)
	@touch $@

# The newest gcc, with this machine's libraries. Delete its folder to get a newer one.

check-newest-gcc: $(NEWEST_GCC)/ready
	$(INSTALL_PACKAGES) test
	@$(NEWEST_GCC)/bin/*-conda-linux-gnu-gcc --version | head -1
	@$(MAKE) $(QUICKLY) --keep-going --output-sync BUILD=$(BUILD)/newest-gcc WERROR=-Werror \
		CC="$$(echo $(NEWEST_GCC)/bin/*-conda-linux-gnu-gcc) --sysroot=/ -B/usr/lib/$(HOST_TRIPLET)" \
		CPPFLAGS='-isystem /usr/include/$(HOST_TRIPLET)' \
		LDLIBS='-Wl,-rpath-link=/usr/lib/$(HOST_TRIPLET)' \
		$(addprefix $(BUILD)/newest-gcc/,smsbridge $(UNITS))
	@$(PYTHON) scripts/run-tests $(UNITS:%=$(BUILD)/newest-gcc/%)

HOST_TRIPLET = $(shell gcc -print-multiarch)
$(NEWEST_GCC)/ready:
	micromamba create -y -p $(@D) --override-channels -c conda-forge gcc_impl_linux-64
	@touch $@

# Debian 13 in a folder, with its own compiler, libraries and database servers. It needs root.

test-debian13: $(CROSS_CACHE)/debian-trixie/ready
	@mkdir -p $(BUILD)/trixie
	bwrap --bind $(<D) / --dev /dev --proc /proc --tmpfs /dev/shm --unshare-pid --die-with-parent \
		--ro-bind $(CURDIR) /src --bind $(abspath $(BUILD))/trixie /build --chdir /src \
		--cap-add ALL --clearenv --setenv PATH /usr/sbin:/usr/bin --setenv LANG C.UTF-8 \
		--setenv WORKERS $(or $(WORKERS),4) --setenv PYTEST_ADDOPTS '-p no:cacheprovider' \
		make BUILD=/build JOBS=$(JOBS) test-main-job

test-main-job:
	@$(MAKE) $(QUICKLY) --keep-going WERROR=-Werror $(BUILD)/smsbridge $(RELEASE_UNITS)
	@$(PYTHON) scripts/run-tests $(RELEASE_UNITS) --e2e $(BUILD)/smsbridge '$(MAIN_JOB)'

$(CROSS_CACHE)/debian-%/ready:
	@scripts/packages install test-debian
	tests/cross/debian-root $* $(@D)
	@touch $@

.PHONY: test-arm test-arm64 test-armhf check-newest-gcc test-debian13 test-main-job
