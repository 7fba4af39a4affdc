# `make` only builds. The targets that run something first install the packages that they lack.

PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config

ifeq ($(filter -j%,$(MAKEFLAGS)),)
JOBS := -j$(shell nproc 2>/dev/null || echo 1)
endif
SUBMAKE := $(MAKE) --no-print-directory $(JOBS)

# msgpack-c was renamed in its version 6.
MSGPACK := $(shell $(PKG_CONFIG) --exists msgpack-c 2>/dev/null && echo msgpack-c || echo msgpack)
LIBS := $(shell $(PKG_CONFIG) --libs $(MSGPACK) 2>/dev/null || echo -lmsgpackc) -lzstd -lcsv -lyajl -lz -llzma -lbz2 -lm
INCLUDES := -D_GNU_SOURCE -Ilib -I$(BUILD) $(shell $(PKG_CONFIG) --cflags $(MSGPACK) 2>/dev/null)
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wvla
# clang warns of each `omp simd` loop that it leaves scalar.
WARNINGS += $(if $(findstring clang,$(shell $(CC) --version 2>/dev/null)),-Wno-pass-failed)
# Fused multiply-adds would make results depend on the CPU.
NUMERICS := -ffp-contract=off -fno-math-errno -fno-trapping-math -fopenmp-simd
COMPILE = $(CC) -std=gnu11 -pthread $(INCLUDES) $(WARNINGS) $(NUMERICS) $(CPPFLAGS) $(CFLAGS) -MMD -MP

ISAS := scalar portable $(if $(findstring x86_64,$(shell $(CC) -dumpmachine 2>/dev/null)),avx2 avx512)
FLAGS_scalar := -fno-tree-vectorize
FLAGS_avx2 := -mavx2
FLAGS_avx512 := -mavx512f -mavx512dq

# Two trainers need a library of their own. Without it, the rest is built.
lacks = $(shell $(CC) $(CPPFLAGS) -include $(1) -E -x c /dev/null >/dev/null 2>&1 || echo $(2))
LEFT_OUT := $(call lacks,linear.h,cmd/svmtrain.c lib/learner/svm/liblinear.c) \
	$(call lacks,openblas_config.h,cmd/mlptrain.c lib/learner/mlp/gemm.c)

TOOLS := $(patsubst cmd/%.c,$(BUILD)/bin/%,$(filter-out $(LEFT_OUT),$(wildcard cmd/*.c)))
SOURCES := $(filter-out $(LEFT_OUT),$(sort $(shell find lib -name '*.c')))
KERNELS := $(foreach source,$(SOURCES),$(if $(findstring /kernel/,$(source)),$(source)))
OBJECTS := $(patsubst %.c,$(BUILD)/obj/%.o,$(filter-out $(KERNELS),$(SOURCES))) \
	$(foreach isa,$(ISAS),$(patsubst %.c,$(BUILD)/obj/%.$(isa).o,$(KERNELS)))
UNIT_TESTS := $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/*_test.c))
PIPELINE_FILES := $(filter-out pipelines/demo,$(shell find pipelines ! -type d))
PIPELINES := $(filter-out pipelines/demo,$(shell find pipelines -maxdepth 1 -type f -perm -u+x))
SHARED := $(filter-out $(PIPELINES),$(PIPELINE_FILES))
COMMANDS := $(notdir $(TOOLS)) $(patsubst vitals-vitals,vitals,$(PIPELINES:pipelines/%=vitals-%))
COMPLETIONS := share/bash-completion/completions
# A page may describe several commands, and is installed under the name of each.
PAGE_PATHS = $(shell pipelines/vitals --pages | sed -E 's|(.*) .*(.)|share/man/man\2/\1.\2|')
VERSION = $(shell sed -n 's/^.define VERSION "\(.*\)"$$/\1/p' lib/cli/cli.c)
# Each file of tests/system has a target, as it needs more than `make test` may ask for.
SYSTEM_TESTS := $(patsubst tests/system/%.bats,test-%,$(wildcard tests/system/*.bats))
SANITIZE := -O1 -g -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all

.PHONY: all units demo test test-quick test-sanitized $(SYSTEM_TESTS) fuzz lint bench install uninstall deb static dist clean
.SECONDARY:
.DELETE_ON_ERROR:

all: $(TOOLS)
	@$(if $(strip $(LEFT_OUT)),.ci/packages check trainers || echo "Left out: $(basename $(notdir $(filter cmd/%,$(LEFT_OUT))))" >&2)

units: $(UNIT_TESTS)

$(BUILD)/obj/%.o: %.c Makefile | $(BUILD)/libraries-found
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

define kernel_rule
$(BUILD)/obj/%.$(1).o: %.c Makefile | $(BUILD)/libraries-found
	@mkdir -p $$(@D)
	$$(COMPILE) -DISA_$(1) $(FLAGS_$(1)) -c -o $$@ $$<
endef
$(foreach isa,$(ISAS),$(eval $(call kernel_rule,$(isa))))

$(BUILD)/obj/lib/detect/check/rules_file.o: lib/detect/check/builtin.rules lib/detect/events/builtin.rules

# Each folder of lib/collector is a collector.
$(BUILD)/collectors.inc: lib/collector
	@mkdir -p $(@D)
	@printf 'COLLECTOR(%s)\n' $(sort $(notdir $(patsubst %/,%,$(wildcard lib/collector/*/)))) >$@
$(BUILD)/obj/lib/collector/collector.o: $(BUILD)/collectors.inc

$(BUILD)/libraries-found:
	@CC='$(CC)' CPPFLAGS='$(INCLUDES) $(CPPFLAGS)' .ci/packages check build
	@mkdir -p $(@D) && touch $@

$(BUILD)/libvitals.a: $(OBJECTS)
	@rm -f $@
	@$(AR) qcs $@ $^

# A tool or unit test that needs another library names it in LIBS_NAME.
LIBS_svmtrain := -llinear
LIBS_mlptrain := -lopenblas
LIBS_gemm_test := -lopenblas

$(BUILD)/bin/%: $(BUILD)/obj/cmd/%.o $(BUILD)/libvitals.a
	@mkdir -p $(@D)
	$(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS_$*) $(LIBS)

$(BUILD)/unit/%: $(BUILD)/obj/tests/unit/%.o $(BUILD)/obj/tests/unit/support.o $(BUILD)/libvitals.a
	@mkdir -p $(@D)
	$(CC) -pthread $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS_$*) $(LIBS) -lcmocka

demo:
	@.ci/packages install build trainers
	@$(SUBMAKE) -s all
	@PATH="$(abspath $(BUILD))/bin:$$PATH" pipelines/demo tests/data/node $(BUILD)/demo

test test-quick:
	@.ci/packages install build trainers test
	@$(SUBMAKE) -s all units
	@tests/run $(BUILD) $(if $(filter test-quick,$@),quick)

test-sanitized:
	@SANITIZED=1 $(MAKE) --no-print-directory test BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)'

$(SYSTEM_TESTS): test-%:
	@.ci/packages install build trainers test $*
	@$(SUBMAKE) -s all
	@tests/system/run $(BUILD) $*

# Its tests have no network.
test-efficiency: $(BUILD)/reportseff/bin/reportseff
$(BUILD)/reportseff/bin/reportseff: tests/bench/requirements/reportseff.txt
	@.ci/packages install efficiency
	@.ci/venv $(BUILD)/reportseff $<

fuzz:
	@.ci/packages install build fuzz
	@tests/fuzz/run $(BUILD) $(FUZZ)

lint: $(BUILD)/collectors.inc
	@.ci/packages install build trainers test lint
	@.ci/lint $(BUILD) '$(INCLUDES) $(WARNINGS)'

bench:
	@.ci/packages install build trainers bench
	@$(SUBMAKE) -s all
	@tests/bench/run $(BUILD) $(BENCH)

# An installed script finds pipelines/lib in share/vitals, so the line that sources it is rewritten.
install: all
	install -D -m 755 -t "$(DESTDIR)$(PREFIX)/bin" $(TOOLS)
	for file in $(notdir $(PIPELINES)); do \
		sed '/^\. /s|/lib/common.sh|/../share/vitals&|' pipelines/$$file | \
			install -m 755 /dev/stdin "$(DESTDIR)$(PREFIX)/bin/vitals-$$file" || exit; \
	done
	mv "$(DESTDIR)$(PREFIX)/bin/vitals-vitals" "$(DESTDIR)$(PREFIX)/bin/vitals"
	for file in $(SHARED:pipelines/%=%); do \
		install -D -m $$([ -x pipelines/$$file ] && echo 755 || echo 644) pipelines/$$file "$(DESTDIR)$(PREFIX)/share/vitals/$$file" || exit; \
	done
	for section in 1 5 7; do \
		install -D -m 644 -t "$(DESTDIR)$(PREFIX)/share/man/man$$section" man/*.$$section || exit; \
	done
	pipelines/vitals --pages | install -m 644 /dev/stdin "$(DESTDIR)$(PREFIX)/share/vitals/pages"
	pipelines/vitals --pages | while read -r name page; do \
		section=$${page##*.}; [ -f man/$$name.$$section ] || \
			ln -sf $$page "$(DESTDIR)$(PREFIX)/share/man/man$$section/$$name.$$section" || exit; \
	done
	install -d "$(DESTDIR)$(PREFIX)/$(COMPLETIONS)"
	for command in $(COMMANDS); do \
		ln -sf ../../vitals/deploy/completion.bash "$(DESTDIR)$(PREFIX)/$(COMPLETIONS)/$$command" || exit; \
	done

uninstall:
	cd "$(DESTDIR)$(PREFIX)" && rm -f $(COMMANDS:%=bin/%) $(COMMANDS:%=$(COMPLETIONS)/%) \
		$(SHARED:pipelines/%=share/vitals/%) \
		share/vitals/pages $(PAGE_PATHS)
	cd "$(DESTDIR)$(PREFIX)" && if [ -d share/vitals ]; then find share/vitals -type d -empty -delete; fi

deb:
	@.ci/packages install build trainers deb
	@$(SUBMAKE) -s all
	@.ci/deb $(BUILD) $(VERSION)

# The tools need no library, and the scripts only bash and the usual commands.
static:
	@.ci/packages install build trainers
	@$(SUBMAKE) -s install BUILD=$(BUILD)/static/objects LDFLAGS='-static -s' LIBS='$(LIBS:-lyajl=-lyajl_s)' \
		LIBS_svmtrain='-llinear -lopenblas -lstdc++' DESTDIR='$(abspath $(BUILD))/static' PREFIX=/vitals
	@tar -C $(BUILD)/static -czf $(BUILD)/vitals-$(VERSION)-static.tar.gz vitals
	@echo "Unpack $(BUILD)/vitals-$(VERSION)-static.tar.gz anywhere, and put its vitals/bin on PATH."

# Of the latest commit.
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=vitals-$(VERSION)/ -o $(BUILD)/vitals-$(VERSION).tar.gz HEAD

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
