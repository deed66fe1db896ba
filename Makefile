VERSION = 0.1.0

BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
PACKAGES = jansson smartcols libcurl libarchive libcrypto

WARNINGS = -Wall -Wextra -Wshadow -Wformat=2 -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wwrite-strings -Wvla -Wundef -Wno-missing-field-initializers
# Expanded late, so that `make deps` works before the libraries are there.
JM_CPPFLAGS = -std=c11 -D_GNU_SOURCE -DJM_VERSION='"$(VERSION)"' -Ilib $(PACKAGE_CFLAGS)
PACKAGE_CFLAGS = $(eval PACKAGE_CFLAGS := $$(shell $(PKG_CONFIG) --cflags $(PACKAGES)))$(PACKAGE_CFLAGS)
# --as-needed leaves libcurl (7 ms at each start) out of the tools that do not call it.
JM_LIBS = -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -lm

LIB_SOURCES := $(wildcard lib/*/*.c)
TOOLS := $(patsubst cmd/%.c,$(BUILD)/bin/%,$(wildcard cmd/*.c))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
FUZZ_TARGETS := $(filter-out replay,$(basename $(notdir $(wildcard tests/fuzz/*.c))))
FUZZERS := $(FUZZ_TARGETS:%=$(BUILD)/tests/fuzz/%)
C_SOURCES := $(LIB_SOURCES) $(wildcard cmd/*.c tests/*/*.c)
C_FILES := $(C_SOURCES) $(wildcard lib/*/*.h tests/*/*.h)

.PHONY: all deps test-deps check fuzz fuzzers format tidy clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(TOOLS)

$(BUILD)/obj/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(JM_CPPFLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/libjm.a: $(LIB_SOURCES:%.c=$(BUILD)/obj/%.o)
	@rm -f $@
	@$(AR) qcs $@ $^

define link
@mkdir -p $(@D)
$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) $(BUILD)/libjm.a $(JM_LIBS) $(LDLIBS)
endef

$(BUILD)/bin/%: $(BUILD)/obj/cmd/%.o $(BUILD)/libjm.a
	$(link)

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(BUILD)/libjm.a
	$(link)

# A fuzz target replays its kept inputs, unless `make fuzz` gives it libFuzzer's main().
$(FUZZERS): $(if $(findstring fuzzer,$(LDFLAGS)),,$(BUILD)/obj/tests/fuzz/replay.o)

-include $(C_SOURCES:%.c=$(BUILD)/obj/%.d)

deps:
	@.ci/install-packages build

test-deps:
	@.ci/install-packages build test
	@tests/servers/install

# TESTS narrows the run: make check TESTS=tests/lint.bats
TESTS ?= tests
check: all $(UNIT_TESTS) $(FUZZERS)
	JM_BUILD=$(abspath $(BUILD)) bats $(BATS_FLAGS) $(TESTS)

SANITIZERS = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
FUZZ_SECONDS ?= 300
fuzz: $(FUZZ_TARGETS:%=fuzz-%)

fuzzers:
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link' \
		LDFLAGS=-fsanitize=fuzzer $(FUZZ_TARGETS:%=$(BUILD)/fuzz/tests/fuzz/%)

fuzz-%: fuzzers
	tests/fuzz/run $(BUILD)/fuzz $* $(FUZZ_SECONDS)

format:
	clang-format -i $(C_FILES)

tidy: $(C_SOURCES:%.c=$(BUILD)/tidy/%)

$(BUILD)/tidy/%: %.c $(BUILD)/obj/%.o .clang-tidy
	clang-tidy --quiet $< -- $(JM_CPPFLAGS)
	@mkdir -p $(@D) && touch $@

clean:
	rm -rf $(BUILD)
