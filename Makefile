VERSION := 0.1.0

BUILD ?= build
CFLAGS ?= -O2 -g
# For example SANITIZE=address,undefined BUILD=build/asan
SANITIZE ?=

PD_CPPFLAGS := -Ilib -Icmd -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DPD_VERSION='"$(VERSION)"'
PD_CFLAGS := -std=gnu11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	$(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
# Every stage of a pipeline pays for start-up, so a command loads only the libraries it calls.
PD_LDLIBS := -Wl,--as-needed -ldw -lelf -ltraceevent -larchive -liberty -lzstd -llzma -ldeflate -lz -lm
LINK = $(CC) $(PD_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(PD_LDLIBS) $(LDLIBS)

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1)))
COMMANDS := $(patsubst cmd/%.c,$(BUILD)/bin/%,$(wildcard cmd/pd-*.c))
UNIT_TESTS := $(patsubst t/unit/%.c,$(BUILD)/unit/%,$(wildcard t/unit/*.c))

.PHONY: all deps test test-programs test-fleet test-browser fuzz lint clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(COMMANDS)

$(BUILD)/obj/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(PD_CPPFLAGS) $(CPPFLAGS) $(PD_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/lib/flame/svg.o: share/flame.js

$(BUILD)/libpd.a: $(call objects,lib/*/*.c)
$(BUILD)/libcli.a: $(call objects,cmd/common/*.c)
$(BUILD)/libpd.a $(BUILD)/libcli.a:
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/bin/%: $(BUILD)/obj/cmd/%.o $(BUILD)/libcli.a $(BUILD)/libpd.a
	@mkdir -p $(@D)
	$(LINK)

$(BUILD)/unit/%: $(BUILD)/obj/t/unit/%.o $(BUILD)/libpd.a
	@mkdir -p $(@D)
	$(LINK)

$(BUILD)/fuzzers/%: $(BUILD)/obj/t/fuzz/%.o $(BUILD)/libpd.a
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer

deps:
	contrib/install-deps

test-programs: all $(UNIT_TESTS)

# SUITES=t/lines.bats runs one suite.
test: test-programs
	PD_BUILD=$(abspath $(BUILD)) t/run $(SUITES)

# pd-flame's script, in headless Chromium.
test-browser: $(BUILD)/bin/pd-flame
	PD_BUILD=$(abspath $(BUILD)) t/run t/browser/flame.bats

# SPARK=DIR names a conda environment that already has pyspark and Java.
SPARK ?= $(BUILD)/spark
test-fleet: all $(SPARK)/bin/spark-submit
	PD_BUILD=$(abspath $(BUILD)) PD_SPARK=$(abspath $(SPARK)) t/run t/fleet/spark.bats

$(SPARK)/bin/spark-submit:
	micromamba create -q -y -p $(abspath $(SPARK)) --override-channels -c conda-forge pyspark openjdk=17

# Each target runs for FUZZ_SECONDS. FUZZERS=lines runs one.
FUZZERS ?= $(patsubst t/fuzz/%.c,%,$(wildcard t/fuzz/*.c))
FUZZ_SECONDS ?= 600
fuzz: all
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='-O1 -g' SANITIZE=address,undefined,fuzzer-no-link \
		$(FUZZERS:%=$(BUILD)/fuzz/fuzzers/%)
	PD_BUILD=$(abspath $(BUILD)) t/fuzz/run $(FUZZ_SECONDS) $(FUZZERS)

# FILES='lib/base/buf.c t/run' checks only those.
lint:
	PD_FLAGS="$(subst ",\",$(subst ',,$(PD_CPPFLAGS))) $(PD_CFLAGS)" .ci/lint $(FILES)

clean:
	rm -rf build

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d)
