# SPDX-License-Identifier: GPL-2.0
#
# Userspace: the model, the samples and the test programs.

BIN := build/bin
CFLAGS ?= -O2 -g
INCLUDE := $(CACHE)/libraries/root/usr/include
LIB := $(CACHE)/libraries/root/usr/lib/x86_64-linux-gnu
# The directory of mlx5_ifc.h comes last, so that it can shadow no other header.
USER_FLAGS := -std=gnu11 -D_GNU_SOURCE -DVERSION='"$(VERSION)"' -Wall -Wextra -Wshadow \
	-Wmissing-prototypes -Wno-unused-parameter -Wno-missing-field-initializers \
	-isystem $(INCLUDE) -isystem $(INCLUDE)/libnl3 -idirafter $(CACHE)/distro/headers/include/linux/mlx5
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all

SIM := tools/mlx5sim
SIM_MAINS := $(SIM)/mlx5sim.c $(SIM)/mlx5simctl.c $(SIM)/mlx5decode.c
SIM_MODEL := $(filter-out $(SIM_MAINS) $(SIM)/qemu/% $(SIM)/tests/% $(SIM)/fuzz/%, \
	$(sort $(shell find $(SIM) -name '*.c')))
SIM_TESTS := $(wildcard $(SIM)/tests/*_test.c)
SIM_TEST_HELPERS := $(filter-out $(SIM_TESTS),$(wildcard $(SIM)/tests/*.c))
SIM_FUZZERS := $(wildcard $(SIM)/fuzz/*_fuzz.c)
SIM_FUZZ_HELPERS := $(filter-out $(SIM_FUZZERS),$(wildcard $(SIM)/fuzz/*.c)) $(SIM_TEST_HELPERS)
# The model runs on the host, and finds the cache's libraries through build/lib. Once it is
# installed there is no such link, and the system's serve. A guest has libraries of its own.
SIM_LIBS := -lisal -lpcap -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib'
SAMPLES := $(wildcard samples/rdma/*.c)
SELFTESTS := $(wildcard tools/testing/selftests/rdma/*/*.c)
# Tests run in link order. Sort by file name alone, so that moving a file does not reorder them.
SELFTESTS := $(foreach name,$(sort $(notdir $(SELFTESTS))),$(filter %/$(name),$(SELFTESTS)))

objects = $(patsubst %.c,build/$(1)/%.o,$(2))

define compile
	@mkdir -p $(@D)
	@$(CC) $(USER_FLAGS) $(CFLAGS) $(1) -MMD -MP -c -o $@ $<
endef

define link
	@echo '== Building $(@F)'
	@mkdir -p $(@D)
	@ln -sfn $(LIB) build/lib
	@$(CC) $(LDFLAGS) -L$(LIB) -Wl,-rpath-link,$(LIB) -o $@ $^ $(1)
endef

build/obj/%.o: %.c tools/Makefile.inc
	$(call compile)

build/sanitized/%.o: %.c tools/Makefile.inc
	$(call compile,$(SANITIZE))

# The names of firmware's fields, for the model's log of commands
LAYOUTS := build/obj/layouts.o
build/obj/layouts.c: $(SIM)/base/layouts.awk $(CACHE)/distro/.key
	@mkdir -p $(@D)
	@awk -f $< $(CACHE)/distro/headers/include/linux/mlx5/mlx5_ifc.h >$@

$(LAYOUTS): build/obj/layouts.c
	$(call compile,-O0 -g0 -I$(SIM)/base)

.SECONDARY:

# A frame passes through some thirty files, so calls between them are inlined too. Its structures
# are small, and vector loads or "rep stos" on them would wait for the payload's copy to finish.
$(call objects,obj,$(SIM_MODEL)): USER_FLAGS += -flto -fno-tree-vectorize -mstringop-strategy=libcall

$(BIN)/mlx5sim: $(call objects,obj,$(SIM)/mlx5sim.c $(SIM_MODEL) $(wildcard $(SIM)/qemu/*.c)) $(LAYOUTS)
	$(call link,-flto=auto $(SIM_LIBS))

$(BIN)/mlx5simctl: $(call objects,obj,$(SIM)/mlx5simctl.c $(SIM)/base/util.c)
	$(call link)

$(BIN)/mlx5decode: $(call objects,obj,$(SIM)/mlx5decode.c $(SIM)/base/layout.c $(SIM)/base/util.c) \
		$(LAYOUTS)
	$(call link)

$(BIN)/on-node: build/obj/tools/vm/on-node.o
	$(call link)

$(BIN)/harmless-selftests: $(call objects,obj,tools/testing/harmless.c \
		$(addprefix tools/testing/selftests/rdma/lib/,endpoint.c process.c wait.c))
	$(call link,-Xlinker --gc-sections -lcmocka -libverbs)
build/obj/tools/testing/selftests/rdma/lib/%.o: USER_FLAGS += -ffunction-sections

$(BIN)/rdmastat: $(call objects,obj,$(wildcard tools/rdmastat/*.c))
	$(call link,-libverbs -ljson-c -lnl-3)

$(BIN)/%: build/obj/samples/rdma/%.o
	$(call link,-libverbs -lrdmacm)

tools: $(addprefix $(BIN)/,mlx5sim mlx5simctl mlx5decode on-node harmless-selftests rdmastat) \
	$(SAMPLES:samples/rdma/%.c=$(BIN)/%)

build/bench/rdma-bench: $(call objects,obj,$(wildcard tools/bench/*.c))
	$(call link,-libverbs -lmlx5 -lnl-3)

build/tests/%_test: $(call objects,sanitized,$(SIM)/tests/%_test.c $(SIM_TEST_HELPERS) $(SIM_MODEL) \
		tools/testing/cmocka-filter.c) $(LAYOUTS)
	$(call link,$(SANITIZE) $(SIM_LIBS) -lcmocka)

# Only the model's edges guide libFuzzer. Tracing comparisons or the stack's depth would let
# addresses steer it, and a seed would not repeat its run.
FUZZ_COVERAGE := -fsanitize-coverage=inline-8bit-counters,pc-table \
	-fprofile-instr-generate -fcoverage-mapping
build/fuzz/%.o build/tests/%_fuzz: override CC := $(CACHE)/clang/bin/clang
$(call objects,fuzz,$(SIM_MODEL)): COVERAGE := $(FUZZ_COVERAGE)

build/fuzz/%.o: %.c tools/Makefile.inc
	$(call compile,$(SANITIZE) $(COVERAGE) -O1 -DRIG_SMALL)

# Where addresses are very random, clang 14's ASan can fail to start a position-independent program.
build/tests/%_fuzz: $(call objects,fuzz,$(SIM)/fuzz/%_fuzz.c $(SIM_FUZZ_HELPERS) $(SIM_MODEL)) $(LAYOUTS)
	$(call link,$(SANITIZE) -fsanitize=fuzzer -fprofile-instr-generate -no-pie $(SIM_LIBS) -lcmocka)

build/tests/selftests: $(call objects,obj,$(SELFTESTS))
	$(call link,-lcmocka -libverbs -lmlx5 -lnl-3 -lnl-genl-3 -lpthread -lrdmacm)

build/tests/cm-load: build/obj/tools/testing/cm-load.o
	$(call link,-lrdmacm)

build/tests/checked-io: build/obj/tools/testing/checked-io.o
	$(call link,-lpthread)

# The samples again, against the library that has ibv_query_port_speed().
RDMA_CORE_65 := $(CACHE)/rdma-core-65/env
build/tests/rdma-core-65/%: samples/rdma/%.c samples/rdma/port-speed.h
	@mkdir -p $(@D)
	@$(CC) $(USER_FLAGS) $(CFLAGS) -I$(RDMA_CORE_65)/include -o $@ $< \
		-L$(RDMA_CORE_65)/lib -Wl,-rpath,$(RDMA_CORE_65)/lib -libverbs -lrdmacm

# The libraries that libmpi needs are there only in the guest.
APPLICATIONS := $(CACHE)/applications/usr/lib/x86_64-linux-gnu
build/obj/tools/testing/collectives.o: USER_FLAGS += -isystem $(APPLICATIONS)/openmpi/include
build/tests/collectives: build/obj/tools/testing/collectives.o
	$(call link,$(APPLICATIONS)/libmpi.so.40 -Xlinker --allow-shlib-undefined -Xlinker -rpath-link=$(APPLICATIONS))

test-programs: $(SIM_TESTS:$(SIM)/tests/%.c=build/tests/%) build/tests/selftests build/tests/collectives \
	build/tests/cm-load build/tests/checked-io $(SIM_FUZZERS:$(SIM)/fuzz/%.c=build/tests/%) \
	$(if $(wildcard $(RDMA_CORE_65)),$(SAMPLES:samples/rdma/%.c=build/tests/rdma-core-65/%))

print-user-flags:
	@echo $(USER_FLAGS)

-include $(shell find build/obj build/sanitized build/fuzz -name '*.d' 2>/dev/null)
