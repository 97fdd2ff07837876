# SPDX-License-Identifier: GPL-2.0
#
# Everything is built under build/. Kernels and other downloads go to a cache
# outside the checkout; see tools/vm/setup --help.

KERNEL ?= distro
CACHE := $(shell bash -c '. tools/vm/lib.sh && echo "$$cache"')
KDIR := $(CACHE)/$(KERNEL)/kbuild
OUT := $(CURDIR)/build/$(KERNEL)

ifneq ($(words $(CURDIR) $(CACHE)),2)
$(error kbuild cannot work in a path with spaces: $(CURDIR), $(CACHE))
endif
ifeq ($(filter $(KERNEL),distro debug),)
$(error KERNEL is distro or debug, not '$(KERNEL)')
endif

MAKEFLAGS += --no-print-directory --no-builtin-rules
.DELETE_ON_ERROR:
.PHONY: all help demo test test-long kunit lint format clean modules initramfs tools test-programs

all:
	@tools/vm/setup build distro $(KERNEL)
	@$(MAKE) modules tools

help:
	@echo 'make               build the modules and tools (KERNEL=debug for that kernel)'
	@echo 'make demo          boot a guest and watch a busy bond lose and regain a cable'
	@echo 'make test          run every test; T="NAME..." runs some suites or selftests'
	@echo 'make test-long     the same, with the large cases run whole'
	@echo 'make kunit         run the KUnit suites alone'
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

kunit:
	@tools/testing/run kunit

lint:
	@tools/lint/run $(T)

format:
	git ls-files -co --exclude-standard -- $(T) | grep '\.[ch]$$' | \
		xargs -r ls -d 2>/dev/null | xargs -r clang-format -i

clean:
	rm -rf build

# The targets below expect tools/vm/setup to have run.

MODULE_TREE := Kbuild drivers include

# kbuild writes beside the source, so each kernel gets a tree of links to ours.
# Directories are prerequisites too: that is how a deleted file is noticed.
$(OUT)/src/config: Kconfig $(wildcard .config) $(KDIR)/.config . $(shell find $(MODULE_TREE) -type d)
	@mkdir -p $(@D)
	@find $(@D) -xtype l -delete
	@cp -rsf $(abspath $(MODULE_TREE)) $(@D)
	@cd $(OUT) && KDIR=$(KDIR) KCONFIG_CONFIG=$@ \
		KCONFIG_ALLCONFIG=$(or $(abspath $(wildcard .config)),/dev/null) \
		$(KDIR)/scripts/kconfig/conf -s --alldefconfig $(CURDIR)/Kconfig
	@touch $@

# The guest's /lib/modules: the kernel's own, overridden by ours in updates/.
$(OUT)/root/stamp: $(OUT)/src/config $(shell find $(MODULE_TREE) -type f)
	@echo '== Building the modules for the $(KERNEL) kernel'
	@$(MAKE) -C $(KDIR) M=$(OUT)/src CONFIG_DEBUG_INFO_BTF_MODULES= modules
	@tools/vm/stage-modules $(KERNEL) $(OUT)/src/modules.order $(@D)
	@touch $@

modules: $(OUT)/root/stamp

$(OUT)/initramfs: tools/vm/init tools/vm/mkinitramfs $(CACHE)/programs/.key $(CACHE)/$(KERNEL)/.key
	@mkdir -p $(@D)
	@tools/vm/mkinitramfs $(KERNEL) $@

initramfs: $(OUT)/initramfs

include tools/Makefile.inc
