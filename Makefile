VERSION = 0.2.0

PREFIX ?= /usr/local
prefix = $(PREFIX)
bindir = $(prefix)/bin
datadir = $(prefix)/share
mandir = $(datadir)/man
docdir = $(datadir)/doc/jm

# make check SANITIZE=1 tests a build with ASan and UBSan.
SANITIZERS = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all
BUILD ?= build$(if $(SANITIZE),/asan)
CFLAGS ?= $(if $(SANITIZE),$(SANITIZERS),-O2 -g -fno-plt)
PKG_CONFIG ?= pkg-config
PACKAGES = jansson smartcols libcurl libarchive libcrypto

WARNINGS = -Wall -Wextra -Wshadow -Wformat=2 -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wwrite-strings -Wvla -Wundef -Wno-missing-field-initializers
# Expanded late, so that `make deps` works before the libraries are there.
JM_CPPFLAGS = -std=c11 -D_GNU_SOURCE -DJM_VERSION='"$(VERSION)"' -Ilib $(PACKAGE_CFLAGS)
PACKAGE_CFLAGS = $(eval PACKAGE_CFLAGS := $$(shell $(PKG_CONFIG) --cflags $(PACKAGES)))$(PACKAGE_CFLAGS)
# --as-needed leaves libcurl (7 ms at each start) out of the tools that do not call it.
JM_LIBS = -Wl,--as-needed $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -lm

LIB_SOURCES := $(wildcard lib/*/*.c lib/*/*/*.c)
TOOLS := $(patsubst cmd/%.c,$(BUILD)/bin/%,$(wildcard cmd/*.c))
PAGES := $(patsubst %,$(BUILD)/%,$(wildcard man/*.[157]))
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
FUZZ_TARGETS := $(filter-out replay,$(basename $(notdir $(wildcard tests/fuzz/*.c))))
FUZZERS := $(FUZZ_TARGETS:%=$(BUILD)/tests/fuzz/%)
C_SOURCES := $(LIB_SOURCES) $(wildcard cmd/*.c tests/*/*.c)
C_FILES := $(C_SOURCES) $(wildcard lib/*/*.h lib/*/*/*.h tests/*/*.h)

.PHONY: all deps test-deps demo check check-quick bench fuzz fuzzers format check-format tidy clean
.PHONY: install uninstall dist deb
# In `make -j deps demo`, nothing is compiled until the packages are there.
ORDER := $(filter deps test-deps,$(MAKECMDGOALS))
.SECONDARY:
.DELETE_ON_ERROR:

# $(call step,NAME,FILE) before a command prints one short line in its place. V=1 shows the commands,
# and make -s nothing.
SILENT := $(findstring s,$(firstword -$(MAKEFLAGS)))
step = $(if $(filter 1,$(V))$(SILENT),,@printf '  %-4s %s\n' $1 $2;)

all: $(TOOLS) $(PAGES)

$(BUILD)/obj/%.o: %.c Makefile | $(ORDER)
	@mkdir -p $(@D)
	$(call step,CC,$<)$(CC) $(JM_CPPFLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/libjm.a: $(LIB_SOURCES:%.c=$(BUILD)/obj/%.o)
	@rm -f $@
	@$(AR) qcs $@ $^

define link
@mkdir -p $(@D)
$(call step,LINK,$@)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(filter %.o,$^) \
	$(BUILD)/libjm.a $(JM_LIBS) $(LDLIBS)
endef

$(BUILD)/bin/%: $(BUILD)/obj/cmd/%.o $(BUILD)/libjm.a
	$(link)

$(BUILD)/tests/%: $(BUILD)/obj/tests/%.o $(BUILD)/libjm.a
	$(link)

$(BUILD)/man/%: man/%
	@install -Dm644 $< $@

# The list of rules comes from the linter's own catalogue.
$(BUILD)/man/jm-jdl-lint.1: man/jm-jdl-lint.1 $(BUILD)/bin/jm-jdl-lint
	@mkdir -p $(@D)
	@$(BUILD)/bin/jm-jdl-lint --list-rules >$(BUILD)/rules
	@sed -i -E 's/^([^ ]+) +(.)  (.*)/.It Cm \1 Pq \2\n\3./' $(BUILD)/rules
	@sed -e '/^\.\\" RULES/{r $(BUILD)/rules' -e 'd;}' $< >$@

# A fuzz target replays its kept inputs, unless `make fuzz` gives it libFuzzer's main().
$(FUZZERS): $(if $(findstring fuzzer,$(LDFLAGS)),,$(BUILD)/obj/tests/fuzz/replay.o)

-include $(C_SOURCES:%.c=$(BUILD)/obj/%.d)

deps:
	@.ci/install-packages build

test-deps:
	@.ci/install-packages build test
	@tests/servers/install

demo: all
	@PATH=$(abspath $(BUILD)/bin):$$PATH man/examples/demo

bench: all
	JM_BUILD=$(abspath $(BUILD)) tests/bench/run $(BENCH)

# TESTS narrows the run: make check TESTS=tests/offline/lint.bats
check: TESTS ?= tests/offline tests/packaging tests/live
check-quick: TESTS ?= tests/offline tests/packaging
check check-quick: all $(UNIT_TESTS) $(FUZZERS)
	JM_BUILD=$(abspath $(BUILD)) bats $(BATS_FLAGS) $(TESTS)

FUZZ_SECONDS ?= 300
fuzz: $(FUZZ_TARGETS:%=fuzz-%)

fuzzers:
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(SANITIZERS) -fsanitize=fuzzer-no-link' \
		LDFLAGS=-fsanitize=fuzzer $(FUZZ_TARGETS:%=$(BUILD)/fuzz/tests/fuzz/%)

fuzz-%: fuzzers
	tests/fuzz/run $(BUILD)/fuzz $* $(FUZZ_SECONDS)

format:
	clang-format -i $(C_FILES)

check-format:
	clang-format --dry-run --Werror $(C_FILES)

tidy: $(C_SOURCES:%.c=$(BUILD)/tidy/%)

$(BUILD)/tidy/%: %.c $(BUILD)/obj/%.o .clang-tidy
	$(call step,TIDY,$<)clang-tidy --quiet $< -- $(JM_CPPFLAGS) -fno-caret-diagnostics
	@mkdir -p $(@D) && touch $@

# All that is installed, as SOURCE:DESTINATION. One script completes every tool in each shell.
NAMES = $(notdir $(TOOLS))
PROGRAMS = $(foreach name,$(NAMES),$(BUILD)/bin/$(name):$(bindir)/$(name)) \
	man/examples/demo:$(docdir)/examples/demo
DATA = $(foreach page,$(PAGES),$(page):$(mandir)/man$(subst .,,$(suffix $(page)))/$(notdir $(page))) \
	$(foreach file,README.md CHANGELOG.md,$(file):$(docdir)/$(file)) \
	$(foreach file,$(wildcard man/examples/*.*),$(file):$(docdir)/examples/$(notdir $(file))) \
	$(NAMES:%=completions/jm.bash:$(datadir)/bash-completion/completions/%) \
	$(NAMES:%=completions/jm.fish:$(datadir)/fish/vendor_completions.d/%.fish) \
	completions/_jm:$(datadir)/zsh/site-functions/_jm

# A ~ that the shell left in PREFIX=~/.local is expanded here.
placed = $(subst :~/,:$(HOME)/,$1)

install: all
	@for pair in $(call placed,$(PROGRAMS)); do \
		install -Dm755 "$${pair%%:*}" "$(DESTDIR)$${pair#*:}" || exit; done
	@for pair in $(call placed,$(DATA)); do \
		install -Dm644 "$${pair%%:*}" "$(DESTDIR)$${pair#*:}" || exit; done
	@echo "installed jm $(VERSION) in $(DESTDIR)$(prefix)"

uninstall:
	@for pair in $(call placed,$(PROGRAMS) $(DATA)); do rm -f "$(DESTDIR)$${pair#*:}"; done
	@for pair in $(call placed,:$(docdir)/examples :$(docdir)); do \
		[ ! -d "$(DESTDIR)$${pair#:}" ] || rmdir --ignore-fail-on-non-empty "$(DESTDIR)$${pair#:}"; done

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/jm-$(VERSION).tar.gz --transform 's,^,jm-$(VERSION)/,' --sort=name \
		--owner=0 --group=0 --exclude=__pycache__ --exclude=jm-jobs \
		.ci .clang-format .clang-tidy .gitignore .ruff.toml CHANGELOG.md Makefile README.md \
		cmd completions lib man tests

deb: all
	rm -rf $(BUILD)/deb
	$(MAKE) install PREFIX=/usr DESTDIR=$(BUILD)/deb/debian/jm
	.ci/make-deb $(BUILD) $(VERSION)

clean:
	rm -rf $(BUILD)
