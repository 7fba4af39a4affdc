#!/usr/bin/env bats
load helpers

# Long enough to be parsed in pieces. Rare lines need the general path.
large_log() {
    awk -v end="${1-}" 'BEGIN { print "time,node,note,a,b,c,d,e" end
        for (i = 0; i < 330000; i++) {
            note = i == 100000 ? "\"two\n1,n0,x,1,2,3,4,5\nlines\"" : "plain"
            if (i == 200000) print "time,node,note,a,b,c,d,e" end
            printf "%d,n%d,%s,%d,%d,%.2f,%s,%d%s\n", 1700000000 + int(i / 3), i % 3, note, i, i * 7 % 1000, i / 8, i % 11 ? 4 : "", i % 5, end
        } }'
}

@test "a file that is parsed in pieces gives the rows of one that is not" {
    for end in '' $'\r'; do
        large_log "$end" >log.csv
        for options in '' '--since 1700080000 --until 1700090000' '--keep b'; do
            read -ra words <<<"$options"
            tscat -j 1 "${words[@]}" -o one log.csv
            for threads in 2 5; do
                tscat -j $threads "${words[@]}" -o many log.csv
                cmp one many
            done
        done
        is "$(tscat --print b many | wc -l)" 330000
    done
}

@test "an error in a late piece names its line, and a last line needs no end" {
    large_log >log.csv
    printf '1800000000,n1,plain,1,2,3,4,5' >>log.csv
    tscat -j 4 -o rows log.csv
    is "$(tscat --print time rows | tail -n 1)" 1800000000
    sed '300000s/,plain,/,plain,x/' log.csv >bad.csv
    refuses 1 "bad.csv:300000: column 'a' holds numbers" tscat -j 4 -o rows bad.csv
}

@test "a fleet's verdicts are the same for any threads and instruction set, and through a pipe" {
    python3 "$ROOT/tests/cli/simulate_week.py" 3 week 1 4
    for command in 'tscheck --detail' 'tsdetect --explain 3' 'tspeers --explain 3'; do
        read -ra words <<<"$command"
        VITALS_CPU=scalar "${words[@]}" -j 1 -o expected week/store.csv
        holds "$(tscat --where predicted!=healthy --where predicted!=learning --print node expected | wc -l) > 0"
        "${words[@]}" -j 3 week/store.csv | cmp - expected
        dd if=week/store.csv bs=997 status=none | "${words[@]}" -j 2 | cmp - expected
    done
}

@test "with threads, a live pipe's verdict does not wait for more samples" {
    mkfifo samples
    for tool in tscheck tsdetect tspeers; do
        "$tool" -j 4 --to csv samples >"$tool.csv" 3>&- &
        exec 4>samples
        lines time,node,cpu.busy,cpu.steal {0,10,20,30},n{1,2,3},0.5,0 >&4
        eventually grep -q '^n3,20,30,' "$tool.csv"
        exec 4>&-
        wait $!
    done
}

@test "the rows before a bad line are all judged" {
    { lines time,cpu.steal && seq -f '%g,0' 0 10 990 && lines 1000,oops; } >log.csv
    for tool in tscheck tsdetect; do
        refuses 1 log.csv:102 "$tool" -j 4 --to csv log.csv
        grep '^980,990,' refused.out
    done
}
