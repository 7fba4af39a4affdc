#!/usr/bin/env bats
load helpers

# block NUMBER: of the code on the internals page.
block() {
    awk -v wanted="$1" '/^\.Ed/ { inside = 0 } inside && number == wanted { print }
        /^\.Bd/ { inside = 1; number++ }' "$ROOT/man/vitals-internals.7"
}

@test "a learner is added as the internals page says, by one folder and one row" {
    [ -z "${SANITIZED:-}" ] || skip "it links with the plain build's flags"
    mkdir -p learner/prior
    block 1 >learner/prior/learner.h
    block 2 >learner/prior/learner.c
    block 3 >priortrain.c
    sed '1a #include "learner/prior/learner.h"
        s/&knn_learner,/& \&prior_learner,/' "$ROOT/lib/learner/learners.c" >learners.c
    # shellcheck disable=SC2016 # make expands them
    compile=$(make -s -C "$ROOT" --eval 'flags: ; @echo $(INCLUDES) $(LIBS)' flags)
    for main in priortrain.c "$ROOT/cmd/rfpredict.c"; do
        # shellcheck disable=SC2086 # the flags are several words
        "${CC:-cc}" -pthread -I. -I"$ROOT/lib" -o "$(basename "$main" .c)" "$main" learners.c \
            learner/prior/learner.c "$(dirname "$(command -v tscat)")/../libvitals.a" $compile
    done
    lines label,a x,1 x,2 x,3 y,4 >rows.csv
    ./priortrain -o prior.model rows.csv
    is "$(./rfpredict -m prior.model rows.csv | columns predicted,p_x | sort -u)" x,0.75
}

@test "a check and a signal are an entry each, and a collector a folder, as the internals page says" {
    [ -z "${SANITIZED:-}" ] || skip "it builds with the plain build's objects"
    mkdir -p build/obj
    cp -a "$ROOT"/{Makefile,.ci,cmd,lib,pipelines} .
    cp -a "$(dirname "$(command -v tscat)")"/../{obj,libraries-found} build
    block 4 >>lib/detect/check/builtin.rules
    block 5 >signal
    sed -i '/{.name = "node.restarts"/e cat signal' lib/signal/quantities.c
    mkdir lib/collector/irqlog
    block 6 >lib/collector/irqlog/collector.c
    MAKEFLAGS='' make -s build/bin/tscheck
    for time in {0..20}; do echo "irqlog $((1772323200 + 10 * time)) n07 $((time < 10 ? 0 : 500 * (time - 10)))"; done >log
    is "$(build/bin/tscheck --changes log | tscat --print node --print predicted | tail -n 2)" $'n07\thealthy' $'n07\tlost-interrupts'
}

@test "the check of the layers names an include that goes up" {
    "$ROOT/.ci/layers" "$ROOT/lib"
    mkdir -p lib/base lib/stream
    echo '#include "base/mem.h"' >lib/stream/a.c
    lines '' '#include "stream/a.h"' >lib/base/b.c
    run -1 "$ROOT/.ci/layers" lib
    is "$output" 'lib/base/b.c:2: base/ may not include stream/a.h, which is above it'
}
