# shellcheck shell=bash
# shellcheck disable=SC2153 # the settings come from albadross.mk
# albadross.sh TARGET STEP [ARGUMENT]...: makes one file of albadross.mk from what the step prints.
# The pool's key `fold` numbers its windows.
# shellcheck source=pipelines/lib/common.sh
. "$(dirname "$0")/../lib/common.sh"
shopt -s inherit_errexit nullglob
export LC_ALL=C
target=$1
here=$(dirname "$0")
# An earlier try that was killed may have left its folder behind.
rm -rf "work/tmp.${target//\//_}".??????
tmp=$(mktemp -d "work/tmp.${target//\//_}.XXXXXX")
figures=macro_f1,false_alarm_rate,miss_rate
healthy=(${HEALTHY:+--healthy "$HEALTHY"})

# values KEY: prints those of the stream on standard input, one a line, in order of appearance.
values() { tssplit --leave-out "$1" --list --to frames | tscat --print fold; }

count() { values "$1" | wc -l; }

# rows train|test KEY VALUE...: `test` keeps the rows that have one of the values, and `train` the rest.
rows() {
    local chosen=("${@:3}")
    tssplit --take "$1" --leave-out "$2" "${chosen[@]/#/--fold=}"
}

keys() { tscat --drop '*' "$@"; }
has_key() { keys work/pool | values "$1" >/dev/null 2>&1; }
run_key() { for key in run job segment; do has_key "$key" && echo "$key" && break; done; }

# fit LEARNER [OPTION]...: trains a model on features.
fit() {
    local trainer
    IFS=, read -ra trainer <<<"$1"
    "${trainer[@]}" "${@:2}"
}

all_scores() { tsscore "${healthy[@]}" --to csv "$@"; }

# Prints the three figures of the predictions on standard input, as the end of a CSV line.
score() {
    local metric value line=''
    tsscore "${healthy[@]}" -o "$tmp/scores"
    for metric in ${figures//,/ }; do
        value=$(figure "$metric" "$tmp/scores")
        line+=,${value:-NaN}
    done
    echo "${line#,}"
}

without_header() { tail -q -n +2 "$@"; }
join_tables() { head -n 1 "$1" && without_header "$@"; }

# Each folder under DATA/train or DATA/test holds files that were sampled together.
folders() { find -L "$DATA/$1" -type f ! -name '.*' -printf '%h\0' | sort -zu; }

# Many folders may draw the same remark, so only the first few are shown, and an error.
join_folders() {
    local remarks=work/${target//\//_}.remarks
    # shellcheck disable=SC2094 # it is read once its writer has ended
    while IFS= read -rd '' folder; do
        mapfile -td '' files < <(find -L "$folder" -maxdepth 1 -type f ! -name '.*' -print0 | sort -z)
        tsjoin -z "${files[@]}" || { tail -n 1 "$remarks" >&3 && return 1; }
    done 3>&2 2>"$remarks"
    sed "4{s|.*|The other remarks on the logs are in $remarks|;q}" "$remarks" >&2
}

samples() { folders "$1" | join_folders; }
windows() { tswin -w "$2" -s "$STEP" --trim "$3" ${DROP:+--drop "$DROP"} "$1" | tslabel -z "$DATA/labels.csv"; }
labelled() { tscat --where label!= --where label!=skip "$@"; }

# shard train|test N: the labelled windows of a share of the folders. If those are too few to go
# round, each shard reads them all, and takes a share of the windows.
shard() {
    local count
    count=$(folders "$1" | tr -cd '\0' | wc -c)
    if ((count >= SHARDS)); then
        folders "$1" | sed -zn "$((($2 - 1) * count / SHARDS + 1)),$(($2 * count / SHARDS))p" |
            join_folders | windows - "$WINDOW" "$TRIM" | labelled
    else
        samples "$1" | windows - "$WINDOW" "$TRIM" | labelled |
            tssplit --by row --folds "$SHARDS" --fold "$2" --take test
    fi
}

shard_features() { shard train "$1" | tsfeat -f "$SET"; }
shard_predictions() { shard test "$1" | tsfeat -m "$2" | rfpredict -m "$2"; }

# Lists the columns that are not constant, as the others only cost time. Under arbitrary labels, only
# a constant column scores 0.
varying() {
    for part in train test; do
        tssplit --by row --test 0.37 --take $part --set label=$part "$1"
    done | tsfeat -f "$SET" | chisel --rank | tscat --where 'score>0'
}

features() { tsfeat --select work/varying "$1"; }
pool() { labelled "$1" | tssplit --leave-out row | features -; }
unlabelled() { tslabel --clear "$1" | features -; }
thin() { tssplit --anomalies "$ANOMALIES" "${healthy[@]}" "$1"; }

cross_validate() {
    local trainer
    IFS=, read -ra trainer <<<"$1"
    echo "trainer,options,$figures"
    printf '%s,"%s",' "${trainer[0]}" "${trainer[*]:1}"
    "${SCRIPTS}crossval" --folds "$FOLDS" -k "$KEEP" work/pool "${trainer[@]}" | score
}

# A column's score does not depend on the others, so the largest selection holds all the smaller.
rank() { labelled work/train.windows | tsfeat -f "$1" | chisel --rank -k "$(tr ' ' '\n' <<<"$KEEPS" | sort -n | tail -n 1)"; }
selected() { labelled "$2" | tsfeat --select "$1"; }

# compare SET TRAINER: scores it with the options that did best in cross-validation. Ties go to the last.
compare() {
    local best best_options
    tscat --where "trainer=$2" -o "$tmp/grid" grid.csv
    best=$(tsgroup -s 'best=max(macro_f1)' "$tmp/grid" | tscat --print best)
    read -ra best_options < <(tscat --where "macro_f1=$best" --print options "$tmp/grid" | tail -n 1)
    echo "set,trainer,features,$figures"
    for keep in $KEEPS; do
        chisel -k "$keep" "work/sets/$1.train" | "$2" "${best_options[@]}" -o "$tmp/model"
        printf '%s,' "$1" "$2" "$keep"
        rfpredict -m "$tmp/model" "work/sets/$1.test" | score
    done
}

window_length() {
    windows work/train.samples "$1" "$2" | labelled | tsfeat -f "$SET" | chisel -k "$KEEP" | fit "$LEARNER" -o "$tmp/model"
    printf 'window,trim,%s\n%s,%s,' $figures "$1" "$2"
    windows work/test.samples "$1" "$2" | tsfeat -m "$tmp/model" | rfpredict -m "$tmp/model" | score
}

votes() {
    chisel -k "$KEEP" work/pool | fit "$LEARNER" -o "$tmp/model"
    rfpredict -m "$tmp/model" -o "$tmp/predictions" work/test
    echo "rule,count,$figures"
    for rule in majority consecutive; do
        for count in $VOTES; do
            printf '%s,' $rule "$count"
            vote -c "$count" --rule $rule "${healthy[@]}" "$tmp/predictions" | score
        done
    done
}

# one_of_each SEED KEY...: picks a window from standard input for each combination of the keys' values.
one_of_each() {
    local kinds kind file
    [ $# -gt 1 ] || { tslabel --clear | alquery --strategy random --seed "$1" -n 1 && return; }
    file=$(mktemp -p "$tmp")
    cat >"$file"
    mapfile -t kinds < <(values "$2" <"$file")
    for kind in "${kinds[@]}"; do
        rows test "$2" "$kind" <"$file" | one_of_each "$1" "${@:3}"
    done
}

# reveal KEY <QUERIES: labels exactly the windows asked for, and no others that their spans cover.
reveal() {
    local chosen
    values "$1" >"$tmp/chosen"
    mapfile -t chosen <"$tmp/chosen"
    rows test "$1" "${chosen[@]}" <"$pool" | tscat "${unasked[@]}" -o "$tmp/new"
    cat "$tmp/new" >>"$tmp/known"
    keys "$tmp/new" >>"$tmp/known-keys"
    mapfile -t -O ${#unasked[@]} unasked < <(values fold <"$tmp/new" | sed 's/^/--where=fold!=/')
}

# refit FILE: chooses the columns and trains, from those rows alone, and prints a point of the curve.
refit() {
    models=()
    keys -o "$tmp/answers" "$1"
    if [[ $name == *+spread* ]]; then
        tslabel --spread "$tmp/answers" "$tmp/answers" >"$tmp/spread"
        tslabel "$tmp/spread" work/unlabelled | labelled
    else
        cat "$1"
    fi | chisel -k "$KEEP" -o "$tmp/selected"
    for learner in $learners; do
        models+=(-m "$tmp/${#models[@]}.model")
        fit "$learner" --seed "$seed" -o "${models[-1]}" "$tmp/selected"
    done
    printf '%s,' "$name" "$seed" "$round" "$(count fold <"$tmp/answers")" "$(count "$run" <"$tmp/answers")"
    rfpredict "${models[@]}" "$tmp/test" | score
}

# curve POOL TEST NAME SEED [FIRST]: starts with a window of each application and class in FIRST.
curve() {
    local pool=$1 name=$3 seed=$4 first=${5:-$1} learners=$LEARNER budget=$BUDGET key=fold round=0
    local strategy=${3%%+*} query=(-n "$BATCH") unasked=() kinds=(label) models run size
    run=$(run_key)
    labelled -o "$tmp/test" "$2"
    [ -n "${5:-}" ] || echo "strategy,seed,round,windows,runs,$figures"
    case $name in
    all) refit "$pool" && return ;;
    seen) refit "$first" && return ;;
    *+runs) query=(--by "$run" -n 1) key=$run budget=$LONG_BUDGET ;;
    *+leaky) chisel -k "$KEEP" -o "$tmp/leaky" "$pool" && pool=$tmp/leaky ;;
    random*) [[ $target != work/curves/* ]] || budget=$LONG_BUDGET ;;
    esac
    [[ $name != *+diverse* ]] || query+=(--diverse)
    [[ $strategy != *-* ]] || learners=$COMMITTEE
    ! has_key app || kinds+=(app)
    keys -o "$tmp/keys" "$pool"
    size=$(count fold <"$tmp/keys")
    rm -f "$tmp/known"
    keys "$first" | one_of_each "$seed" "${kinds[@]}" >"$tmp/queries"
    reveal fold <"$tmp/queries"
    rm "$tmp/known-keys"
    refit "$tmp/known"
    for ((round = 1; ${#unasked[@]} < budget && ${#unasked[@]} < size; round++)); do
        # Random queries do not depend on the model, so the long tail needs fewer points.
        [[ $strategy != random || $key != fold || ${#unasked[@]} -lt $BUDGET ]] || query=(-n $((5 * BATCH)))
        if [ "$strategy" = random ]; then cat "$tmp/keys"; else rfpredict "${models[@]}" "$pool"; fi |
            tscat "${unasked[@]}" | tslabel --clear |
            alquery --strategy "$strategy" --seed "$seed" "${query[@]}" -o "$tmp/queries"
        reveal "$key" <"$tmp/queries"
        refit "$tmp/known"
    done
    [ ! -f "$tmp/known-keys" ] || mv "$tmp/known-keys" "${target%.csv}.asked"
}

# Splits for `unseen` by the Nth application, or by the Nth input of every application.
see_app() {
    rows test app "${apps[$1]}" <work/pool >"$tmp/seen"
    rows train app "${apps[$1]}" <work/test >"$tmp/unseen"
}

see_input() {
    local inputs input
    rm -f "$tmp/seen" "$tmp/unseen"
    for app in "${apps[@]}"; do
        mapfile -t inputs < <(rows test app "$app" <work/pool | values input | sort)
        input=${inputs[$1 % ${#inputs[@]}]}
        rows test app "$app" <work/pool | rows test input "$input" >>"$tmp/seen"
        rows test app "$app" <work/test | rows train input "$input" >>"$tmp/unseen"
    done
}

# unseen app|input NAME SEED: a curve for each choice of what is seen. Without the key there is none.
unseen() {
    local apps cases
    echo "strategy,seed,round,windows,runs,$figures"
    has_key app && has_key "$1" || return 0
    mapfile -t apps < <(values app <work/pool)
    cases=${#apps[@]}
    [ "$1" = app ] || cases=$(for app in "${apps[@]}"; do rows test app "$app" <work/pool | count input; done | sort -n | tail -n 1)
    for ((i = 0; i < cases && cases > 1; i++)); do
        "see_$1" $i
        curve work/pool "$tmp/unseen" "$2" "$3" "$tmp/seen"
    done
}

# average CURVE...: prints the mean of each round that all of a strategy's curves reach.
average() {
    local strategy strategies curves statistics=(-s 'mean(windows):.6g' -s 'mean(runs):.6g') metric
    for metric in ${figures//,/ }; do statistics+=(-s "mean($metric):.4f"); done
    echo "strategy,windows,runs,$figures,macro_f1_sd,curves"
    join_tables "$@" | tsgroup --by strategy --by round "${statistics[@]}" -s 'sd(macro_f1):.4f' -s count -o "$tmp/means"
    mapfile -t strategies < <(distinct strategy "$tmp/means")
    for strategy in "${strategies[@]}"; do
        curves=$(tscat --where "strategy=$strategy" --where round=0 --print count "$tmp/means")
        tscat --where "strategy=$strategy" --where "count>=$curves" --drop round --to csv "$tmp/means" | without_header
    done
}

# needed CURVES: prints where each mean curve first comes within 0.01 of the F1 with all labels, which
# is in the first row. For a curve that never does, it prints the last point.
needed() {
    local strategy strategies pool goal windows runs f1 reached times_fewer
    echo strategy,reached,windows,runs,macro_f1,times_fewer
    read -r pool f1 < <(tscat --print windows --print macro_f1 "$1")
    goal=$(calculate %.17g 'f1 - 0.01' f1="$f1")
    mapfile -t strategies < <(distinct strategy "$1")
    for strategy in "${strategies[@]}"; do
        local points=(tscat --where "strategy=$strategy" --print windows --print runs --print macro_f1 "$1")
        if read -r windows runs f1 < <("${points[@]}" --where "macro_f1>=$goal"); then
            reached=yes times_fewer=$(calculate %.1f "$pool / $windows")
        else
            reached=no times_fewer=''
            read -r windows runs f1 < <("${points[@]}" | tail -n 1)
        fi
        printf '%s,%s,%s,%s,%.4f,%s\n' "$strategy" $reached "$windows" "$runs" "$f1" "$times_fewer"
    done
}

# asked QUERIES...: prints the share of each class and application among those, and in the pool.
asked() {
    echo key,value,asked,pool
    for key in label app; do
        has_key $key || continue
        { keys --set asked=0 --set pool=1 work/pool && keys --set asked=1 --set pool=0 "$@"; } | tscat --set key=$key |
            tsgroup --by key --by $key -s 'share(asked):.4f' -s 'share(pool):.4f' --to csv | without_header
    done
}

# first_batch start|random SEED: how many classes a batch with no model finds.
first_batch() {
    local how=(--strategy random) chosen
    [ "$1" = random ] || how=(--start)
    tslabel --clear work/pool | alquery "${how[@]}" -n "$BATCH" --seed "$2" | values fold >"$tmp/chosen"
    mapfile -t chosen <"$tmp/chosen"
    printf 'method,seed,classes_found,classes\n%s,%s,%s,%s\n' "$1" "$2" \
        "$(rows test fold "${chosen[@]}" <work/pool | count label)" "$(count label <work/pool)"
}

# wrong_labels UNIT SEED: gives a tenth of the windows or runs another class, and counts how many of
# them are among the 15% that alquery suspects most.
wrong_labels() {
    local key=fold by=() chosen classes trainer size listed flipped found
    [ "$1" != runs ] || key=$(run_key)
    [ "$1" != windows+by-row ] || by=(--by row)
    keys -o "$tmp/keys" work/pool
    size=$(count fold <"$tmp/keys")
    listed=$(((size * 15 + 50) / 100))
    mapfile -t classes < <(values label <"$tmp/keys")
    mapfile -t chosen < <(tslabel --clear "$tmp/keys" |
        alquery --strategy random --by "$key" --seed "$2" -n $((($(count "$key" <"$tmp/keys") + 9) / 10)) | values "$key")
    rows train "$key" "${chosen[@]}" <work/pool | tscat --set flipped=no >"$tmp/noisy"
    rows test "$key" "${chosen[@]}" <work/pool >"$tmp/chosen"
    # The chosen rows are dealt into groups. Group N gets the class that is N places after its own.
    local others=$((${#classes[@]} - 1)) turn group
    for ((turn = 0; turn < others && turn < ${#chosen[@]}; turn++)); do
        mapfile -t group < <(printf '%s\n' "${chosen[@]}" | sed -n "$((turn + 1))~${others}p")
        rows test "$key" "${group[@]}" <"$tmp/chosen" >"$tmp/group"
        for i in "${!classes[@]}"; do
            values label <"$tmp/group" | grep -xF -- "${classes[i]}" >/dev/null || continue
            rows test label "${classes[i]}" <"$tmp/group" |
                tscat --set flipped=yes --set "label=${classes[(i + turn + 1) % ${#classes[@]}]}" >>"$tmp/noisy"
        done
    done
    IFS=, read -ra trainer <<<"$LEARNER"
    flipped=$(count fold <"$tmp/chosen")
    found=$("${SCRIPTS}crossval" --folds "$FOLDS" -k "$KEEP" --seed "$2" "${by[@]}" "$tmp/noisy" "${trainer[@]}" |
        alquery --suspect -n $listed | tscat --where flipped=yes | count_rows -)
    echo unit,seed,windows,flipped,listed,found,share_found
    echo "$1,$2,$size,$flipped,$listed,$found,$(calculate %.4f "$found / $flipped")"
}

plot() {
    local series
    if [ "$1" = learners.csv ]; then
        series=$(tsgroup --by set --by trainer "$1" | tscat --print set --print trainer | tr '\t\n' '/ ')
    else
        series=$(distinct "$(head -n 1 "$1" | cut -d, -f1)" "$1" | tr '\n' ' ')
    fi
    gnuplot -e "table = '$1'; picture = '${target%.png}'; series = '$series'" "$here/albadross.gp"
}

# The tools' remarks are shown only if the step fails.
exec 3>&2 2>"$tmp/log"
trap '[ $? = 0 ] || tail -n 20 "$tmp/log" >&3; rm -rf "$tmp"' EXIT
"${@:2}" >"$tmp/result"
mv "$tmp/result" "$target"
