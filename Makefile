# doc/install.md describes the goals and variables for building and installing.
VERSION := 0.1.0

BUILD ?= build
CFLAGS ?= -O2 -g
# For example SANITIZE=address,undefined BUILD=build/asan
SANITIZE ?=
PKG_CONFIG ?= pkg-config
INSTALL ?= install

PREFIX ?= /usr/local
prefix = $(PREFIX)
exec_prefix = $(prefix)
bindir = $(exec_prefix)/bin
datarootdir = $(prefix)/share
datadir = $(datarootdir)
mandir = $(datarootdir)/man
docdir = $(datarootdir)/doc/pd
bashcompdir = $(datadir)/bash-completion/completions
zshcompdir = $(datadir)/zsh/site-functions

# $(call pass,NAME...) puts those variables in a command's environment.
quote = '$(subst ','\'',$(1))'
pass = $(foreach name,$(1),$(name)=$(call quote,$($(name))))

# Each is looked up once, when a recipe first needs it, which is after `make deps` has run.
LIBRARIES = $(call pass,PKG_CONFIG PKG_CONFIG_PATH) contrib/package/libraries
LIBRARY_CFLAGS = $(eval LIBRARY_CFLAGS := $$(shell $$(LIBRARIES) cflags))$(LIBRARY_CFLAGS)
LIBRARY_LIBS = $(eval LIBRARY_LIBS := $$(shell $$(LIBRARIES) libs))$(LIBRARY_LIBS)

PD_CPPFLAGS = -Ilib -Icmd -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DPD_VERSION='"$(VERSION)"' $(LIBRARY_CFLAGS)
PD_CFLAGS := -std=gnu11 -pthread -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes \
	$(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
# Every stage of a pipeline pays for start-up, so a command loads only the libraries it calls.
PD_LDLIBS = -Wl,--as-needed $(LIBRARY_LIBS)
COMPILE = $(CC) $(PD_CPPFLAGS) $(CPPFLAGS) $(PD_CFLAGS) $(CFLAGS)
LINK = $(CC) $(PD_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(PD_LDLIBS) $(LDLIBS)

# Unless V=1, commands are not shown. A terminal gets one line of progress, which is overwritten.
ifneq ($(V),1)
.SILENT:
MAKEFLAGS += --no-print-directory
ifeq ($(findstring s,$(firstword -$(MAKEFLAGS))),)
progress = [ ! -t 1 ] || printf '\033[K%s\r' '$(1)'
endif
endif

objects = $(patsubst %.c,$(BUILD)/obj/%.o,$(wildcard $(1)))
COMMANDS := $(patsubst cmd/%.c,$(BUILD)/bin/%,$(wildcard cmd/pd-*.c))
UNIT_TESTS := $(patsubst t/unit/%.c,$(BUILD)/unit/%,$(wildcard t/unit/*.c))
MANUALS := $(patsubst doc/man/%.scd,$(BUILD)/man/%,$(wildcard doc/man/*.scd))
COMPLETIONS := $(foreach shell,bash zsh,$(COMMANDS:$(BUILD)/bin/%=$(BUILD)/$(shell)/%))
AFTER_DEPS := $(filter deps,$(MAKECMDGOALS))

.PHONY: commands demo manuals install uninstall dist deb bench coverage cross objects test-install
.PHONY: all deps check check-library test test-programs test-fleet test-browser test-firefox fuzz lint clean
.PHONY: test-threads
.SECONDARY:
.DELETE_ON_ERROR:

all: commands manuals
	@$(call progress,)

commands: $(COMMANDS)

# Names everything that is missing, before the first file is compiled.
FOUND := $(BUILD)/checked/libraries
LINK_FLAGS = $(LDFLAGS) $(LDLIBS)
$(FOUND): | $(AFTER_DEPS)
	$(call pass,COMPILE $(if $(filter objects,$(MAKECMDGOALS)),,LINK_FLAGS)) $(LIBRARIES) check \
		$(if $(filter commands objects,$(MAKECMDGOALS)),,scdoc)
	@mkdir -p $(@D)
	@touch $@

$(BUILD)/obj/%.o: %.c | $(FOUND)
	@mkdir -p $(@D)
	@$(call progress,Compiling $<)
	$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/obj/lib/view/flame/svg.o: $(wildcard share/flame/*)

$(BUILD)/libpd.a: $(call objects,lib/*/*.c lib/*/*/*.c)
$(BUILD)/libcli.a: $(call objects,cmd/common/*.c)
$(BUILD)/libpd.a $(BUILD)/libcli.a:
	@rm -f $@
	$(AR) qcs $@ $^

$(BUILD)/bin/%: $(BUILD)/obj/cmd/%.o $(BUILD)/libcli.a $(BUILD)/libpd.a
	@mkdir -p $(@D)
	@$(call progress,Linking $@)
	$(LINK)

$(BUILD)/unit/%: $(BUILD)/obj/t/unit/%.o $(BUILD)/libpd.a
	@mkdir -p $(@D)
	$(LINK)

$(BUILD)/fuzzers/%: $(BUILD)/obj/t/fuzz/%.o $(BUILD)/libpd.a
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer

$(BUILD)/man/%: doc/man/%.scd | $(FOUND)
	@mkdir -p $(@D)
	scdoc <$< >$@

$(BUILD)/bash/% $(BUILD)/zsh/%: $(BUILD)/bin/% $(BUILD)/bin/pd-cat share/completions.awk
	@mkdir -p $(BUILD)/bash $(BUILD)/zsh
	ARGP_HELP_FMT=rmargin=999 $< --help | awk -v build=$(BUILD) -v name=$* \
		-v fields="$$($(BUILD)/bin/pd-cat --list-fields | cut -f 1 | xargs)" -f share/completions.awk

manuals: $(MANUALS) $(COMPLETIONS)

# The packages that the other goals need; with none, those for building and testing.
deps:
	@contrib/install-deps build $(if $(filter all commands demo install deb,$(MAKECMDGOALS)),,test) \
		$(filter test bench lint coverage deb,$(MAKECMDGOALS)) \
		$(if $(filter test-browser,$(MAKECMDGOALS)),browser) \
		$(if $(filter test-install,$(MAKECMDGOALS)),deb lint)

demo: all
	@PATH="$(abspath $(BUILD))/bin:$$PATH" CC="$(CC)" contrib/demo/run $(BUILD)/demo

install: all
uninstall install:
	$(call pass,BUILD INSTALL DESTDIR bindir datadir mandir docdir bashcompdir zshcompdir) \
		contrib/package/install $@

dist:
	@mkdir -p $(BUILD)
	tar -czf $(BUILD)/pd-$(VERSION).tar.gz --sort=name --owner=0 --group=0 --numeric-owner \
		--transform='s,^,pd-$(VERSION)/,S' README.md Makefile cmd lib share t doc contrib \
		.ci .clang-format .clang-tidy .gitignore .shellcheckrc

# The package has a build of its own, with Debian's hardening flags in front of the user's.
debian_flags = $(shell DEB_BUILD_MAINT_OPTIONS=hardening=+all dpkg-buildflags --get $(1) 2>/dev/null)
deb: | $(AFTER_DEPS)
	command -v dpkg-buildflags >/dev/null || { echo "dpkg-dev is missing; run 'make deps deb'" >&2; exit 1; }
	rm -rf $(BUILD)/deb
	$(MAKE) install BUILD=$(BUILD)/hardened DESTDIR=$(BUILD)/deb/debian/pd-tools prefix=/usr \
		docdir=/usr/share/doc/pd-tools zshcompdir=/usr/share/zsh/vendor-completions \
		$(foreach name,CPPFLAGS CFLAGS LDFLAGS,$(name)=$(call quote,$(call debian_flags,$(name)) $($(name))))
	contrib/package/deb $(BUILD)/deb $(VERSION)

test-programs: all $(UNIT_TESTS)

# SUITES=t/lines.bats runs one suite.
test: test-programs check-library
	PD_BUILD=$(abspath $(BUILD)) t/run $(SUITES)

# The tests that are tagged neither live nor slow.
check: test-programs check-library
	PD_BUILD=$(abspath $(BUILD)) t/run --quick $(SUITES)

# Each header compiles alone and with all the others, and no two objects define one name.
HEADERS = $(sort $(shell find lib cmd -name '*.h'))
CHECK_SYNTAX = $(COMPILE) -Werror -fsyntax-only -x c -
check-library: $(BUILD)/checked/alone $(BUILD)/checked/together $(BUILD)/checked/linked

$(BUILD)/checked/alone: $(HEADERS) | $(FOUND)
	@mkdir -p $(@D)
	for header in $^; do echo "#include \"$$header\"" | $(CHECK_SYNTAX) || exit; done
	@touch $@

$(BUILD)/checked/together: $(HEADERS) | $(FOUND)
	@mkdir -p $(@D)
	printf '#include "%s"\n' $^ | $(CHECK_SYNTAX)
	@touch $@

$(BUILD)/checked/linked: $(BUILD)/libcli.a $(BUILD)/libpd.a
	@mkdir -p $(@D)
	echo 'int main(void) { return 0; }' | $(CC) $(PD_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ -x c - -x none \
		-Wl,--whole-archive $^ -Wl,--no-whole-archive $(PD_LDLIBS) $(LDLIBS)

# ThreadSanitizer needs addresses that newer kernels may have randomised away, hence setarch.
test-threads: | $(AFTER_DEPS)
	$(MAKE) commands BUILD=$(BUILD)/tsan SANITIZE=thread
	PD_BUILD=$(abspath $(BUILD))/tsan setarch -R t/run t/jobs.bats t/short-cuts.bats t/unpacking.bats

# pd-flame's script, in headless Chromium.
test-browser: all
	PD_BUILD=$(abspath $(BUILD)) t/run t/browser/flame.bats

# pd-cat's time line, in the Firefox Profiler's own loader. It needs npm.
PROFILER_CLI_VERSION := 0.10.0
PROFILER := $(BUILD)/profiler-cli-$(PROFILER_CLI_VERSION)
test-firefox: all $(PROFILER)/node_modules/.bin/profiler-cli
	PD_BUILD=$(abspath $(BUILD)) PD_PROFILER_CLI=$(abspath $(lastword $^)) t/run t/firefox/viewer.bats

$(PROFILER)/node_modules/.bin/profiler-cli:
	npm install --prefix $(PROFILER) --no-save --no-package-lock --ignore-scripts --no-audit --no-fund \
		--loglevel=error @firefox-devtools/profiler-cli@$(PROFILER_CLI_VERSION)

# SPARK=DIR names a conda environment that already has pyspark and Java.
SPARK ?= $(BUILD)/spark
test-fleet: all $(SPARK)/bin/spark-submit
	PD_BUILD=$(abspath $(BUILD)) PD_SPARK=$(abspath $(SPARK)) t/run t/fleet/spark.bats

$(SPARK)/bin/spark-submit:
	micromamba create -q -y -p $(abspath $(SPARK)) --override-channels -c conda-forge pyspark openjdk=17

# Finding the libraries, and installing from a clone and from the package into temporary directories.
test-install: | $(AFTER_DEPS)
	t/run t/install/*.bats

# SEED picks another generated program; ONLY='speed scaling' runs those parts.
bench: all
	PATH="$(abspath $(BUILD))/bin:$$PATH" t/bench/run $(BUILD)/bench $(ONLY)

coverage: | $(AFTER_DEPS)
	rm -rf $(BUILD)/coverage
	$(MAKE) test BUILD=$(BUILD)/coverage CFLAGS='-O0 -g --coverage -fprofile-update=atomic'
	gcovr --filter lib/ --txt --sort-uncovered $(BUILD)/coverage/obj/lib

# Compiles, without linking, for AArch64 and 32-bit x86. The libraries' headers are this machine's.
CROSS_FLAGS := -O2 -Werror -idirafter /usr/include -idirafter /usr/include/x86_64-linux-gnu
cross: | $(AFTER_DEPS)
	$(MAKE) objects BUILD=$(BUILD)/aarch64 CC=aarch64-linux-gnu-gcc CFLAGS='$(CROSS_FLAGS)'
	$(MAKE) objects BUILD=$(BUILD)/i386 CC='gcc -m32' CFLAGS='$(CROSS_FLAGS)'

objects: $(call objects,lib/*/*.c lib/*/*/*.c cmd/*.c cmd/common/*.c)

# Each target runs for FUZZ_SECONDS. FUZZERS=lines runs one.
FUZZERS ?= $(patsubst t/fuzz/%.c,%,$(wildcard t/fuzz/*.c))
FUZZ_SECONDS ?= 600
fuzz: all
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='-O1 -g' SANITIZE=address,undefined,fuzzer-no-link \
		$(FUZZERS:%=$(BUILD)/fuzz/fuzzers/%)
	PD_BUILD=$(abspath $(BUILD)) t/fuzz/run $(FUZZ_SECONDS) $(FUZZERS)

# FILES='lib/base/buf.c t/run' checks only those.
lint: | $(AFTER_DEPS)
	PD_FLAGS="$(subst ",\",$(subst ',,$(PD_CPPFLAGS))) $(PD_CFLAGS)" .ci/lint $(FILES)

clean:
	rm -rf build

-include $(wildcard $(BUILD)/obj/*/*.d $(BUILD)/obj/*/*/*.d $(BUILD)/obj/*/*/*/*.d)
