# SPDX-License-Identifier: GPL-2.0
#
# Everything is built under build/. Kernels and other downloads go to a cache
# outside the checkout; see tools/vm/setup --help.

VERSION := 0.1.1
KERNEL ?= distro
SECONDS := 1200
# bash would start its clock at that value.
unexport SECONDS
CACHE := $(shell bash -c '. tools/vm/lib.sh && echo "$$cache"')

ifeq ($(filter $(KERNEL),distro latest debug),)
$(error KERNEL is distro, latest or debug, not '$(KERNEL)')
endif

# Without KDIR, the kernel is one of those in the cache, which guests boot.
ifneq ($(origin KDIR),command line)
KDIR := $(CACHE)/$(KERNEL)/kbuild
OUT := $(CURDIR)/build/$(KERNEL)
KERNEL_STAMP := $(CACHE)/$(KERNEL)/.key
else
override KDIR := $(abspath $(KDIR))
OUT = $(CURDIR)/build/$(RELEASE)
KERNEL_STAMP := $(KDIR)/.config
endif
RELEASE = $(shell cut -sd '"' -f 2 '$(KDIR)/include/generated/utsrelease.h' 2>/dev/null)

ifneq ($(words $(CURDIR) $(CACHE) $(KDIR)),3)
$(error kbuild cannot work in a path with spaces: $(CURDIR), $(CACHE), $(KDIR))
endif
ifeq ($(origin KDIR),override)
ifeq ($(RELEASE),)
$(error $(KDIR) has no kernel's headers; in a source tree, run "make modules_prepare" first)
endif
endif

MAKEFLAGS += --no-print-directory --no-builtin-rules
.DELETE_ON_ERROR:
.PHONY: all help demo test test-long fuzz soak kunit bench lint format clean modules initramfs tools test-programs

ifeq ($(origin KDIR),override)
all: $(OUT)/built
else
all:
	@tools/vm/setup build distro $(KERNEL)
	@$(MAKE) modules tools
endif

help:
	@echo 'make               build the modules and tools (KERNEL=latest or debug for that kernel)'
	@echo 'make KDIR=DIR      build only the modules, for the kernel in DIR'
	@echo 'make install       install the modules, not yet enabled, and the tools'
	@echo 'make deb           build the same as two packages in build/deb'
	@echo 'make demo          boot a guest and watch a busy bond lose and regain a cable'
	@echo 'make test          run every test; T="NAME..." runs some suites or selftests'
	@echo 'make test-long     the same, with the large cases run whole'
	@echo 'make fuzz          run each fuzzer for 20 minutes, or for SECONDS=N'
	@echo 'make soak          run the race mix likewise'
	@echo 'make kunit         run the KUnit suites alone'
	@echo 'make bench         measure these modules beside Debian'\''s; T="PART..." narrows it'
	@echo 'make lint          run every static check; T="CHECK... FILE..." narrows it'
	@echo 'make format        apply clang-format; T="FILE..." narrows it'
	@echo 'make clean         remove build/'

demo:
	@echo '== Preparing and booting a guest with two cabled two-port cards'
	@tools/vm/run --cards 2 --timeout 300 -- samples/rdma/demo </dev/null

test:
	@set -f; tools/testing/run $(T)

test-long:
	@set -f; RDMA_TEST_LONG=1 tools/testing/run $(T)

fuzz:
	@set -f; RDMA_TEST_SECONDS=$(SECONDS) tools/testing/run $(or $(T),model-fuzz fuzz_*)

soak:
	@RDMA_TEST_SECONDS=$(SECONDS) tools/testing/run 'races_*'

kunit:
	@tools/testing/run kunit

bench:
	@tools/bench/run $(T)

lint:
	@tools/lint/run $(T)

format:
	@tools/vm/setup linters
	git ls-files -co --exclude-standard -- $(T) | grep '\.[ch]$$' | \
		xargs -r ls -d 2>/dev/null | xargs -r $(CACHE)/linters/bin/clang-format -i

clean:
	rm -rf build

# The targets below expect tools/vm/setup to have run.

MODULE_TREE := Kbuild drivers include samples/rdma/kernel
PROBES := include/compat/probes

# The probes run once for a kernel. Answers that come out as before rebuild nothing.
$(OUT)/probes/probed.h: $(PROBES) $(wildcard $(PROBES)/*) $(KERNEL_STAMP)
	@rm -rf $(@D)
	@mkdir -p $(OUT)
	@cp -r $(PROBES) $(@D)
	@$(MAKE) -s -C $(KDIR) M=$(@D) modules

# kbuild writes beside the source, so each kernel gets a tree of links to ours.
# Directories are prerequisites too: that is how a deleted file is noticed.
$(OUT)/src/config: Kconfig $(wildcard .config) $(OUT)/probes/probed.h . $(shell find $(MODULE_TREE) -type d)
	@mkdir -p $(@D)
	@find $(@D) -xtype l -delete
	@$(foreach part,$(MODULE_TREE),mkdir -p $(@D)/$(dir $(part)) && \
		cp -rsf $(abspath $(part)) $(@D)/$(dir $(part)) &&) true
	@cmp -s $(OUT)/probes/probed.h $(@D)/include/compat/probed.h || \
		cp $(OUT)/probes/probed.h $(@D)/include/compat
	@cd $(OUT) && KDIR=$(KDIR) KCONFIG_CONFIG=$@ \
		KCONFIG_ALLCONFIG=$(or $(abspath $(wildcard .config)),/dev/null) \
		$(KDIR)/scripts/kconfig/conf -s --alldefconfig $(CURDIR)/Kconfig
	@touch $@

$(OUT)/built: $(OUT)/src/config $(shell find $(MODULE_TREE) -type f)
	@echo '== Building the modules in $(OUT:$(CURDIR)/%=%)'
	@$(MAKE) -C $(KDIR) M=$(OUT)/src CONFIG_DEBUG_INFO_BTF_MODULES= modules || { \
		echo 'The modules do not build for Linux $(RELEASE). If they do for others,' \
			'this one has a difference that include/compat does not cover yet.'; false; } >&2
	@touch $@

# The guest's /lib/modules: the kernel's own, overridden by ours in updates/.
$(OUT)/root/stamp: $(OUT)/built
	@tools/vm/stage-modules $(KERNEL) $(OUT)/src/modules.order $(@D)
	@touch $@

modules: $(OUT)/root/stamp

$(OUT)/initramfs: tools/vm/init tools/vm/mkinitramfs $(CACHE)/programs/.key $(CACHE)/$(KERNEL)/.key
	@mkdir -p $(@D)
	@tools/vm/mkinitramfs $(KERNEL) $@

initramfs: $(OUT)/initramfs

# An installed tree has neither.
-include tools/Makefile.inc packaging/Makefile.inc
