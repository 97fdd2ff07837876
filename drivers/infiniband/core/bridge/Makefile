# SPDX-License-Identifier: GPL-2.0
#
# The bridge is part of rdma_cm.ko. While our modules are disabled, depmod prefers the kernel's of
# the same names. A module with a name of its own could not be hidden so, and its symbols would
# compete with the kernel's.

bridge-y := $(addprefix bridge/,client.o cm.o cq.o device.o events.o id.o integrity.o memory.o)
bridge-y += $(addprefix bridge/,names.o post.o qp.o rw.o srq.o)
bridge-objects := $(addprefix $(obj)/,$(bridge-y))
rdma_cm-y += $(bridge-y)
ccflags-y += -DCONFIG_OOT_RDMA_BRIDGE

# Each export must be a function that this kernel's headers declare, with the same type.
$(foreach file,$(bridge-y),$(eval CFLAGS_$(file) := -I$(obj) -Werror=missing-prototypes))

# See upstream.h.
our-headers := $(wildcard $(addprefix $(src)/../../../include/,rdma/*.h uapi/rdma/*.h))
quiet_cmd_names = GEN     $@
      cmd_names = $(AWK) -v make=$* -f $(src)/bridge/names.awk $(our-headers) >$@

$(obj)/bridge/%_names.h: $(src)/bridge/names.awk $(our-headers) FORCE
	$(call if_changed,names)

targets += bridge/move_names.h bridge/free_names.h
$(bridge-objects): $(obj)/bridge/move_names.h $(obj)/bridge/free_names.h

# A symbol's version also covers every type that its file happens to see in full, so ours would
# never match. The checks above are what make it right to give the kernel's own versions instead.
ifdef CONFIG_MODVERSIONS
$(bridge-objects): $(objtree)/Module.symvers
$(bridge-objects): cmd_gen_symversions_c = \
	$(NM) $@ | $(AWK) -f $(src)/bridge/versions.awk $(objtree)/Module.symvers - >>$(dot-target).cmd
endif
