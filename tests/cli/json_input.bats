#!/usr/bin/env bats
load helpers

# series LABEL VALUE: a Prometheus result with one sample. printf's escapes apply to both.
series() { printf '[{"metric":{"__name__":"m","node":"%b"},"values":[[1772402400,%b]]}]' "$1" "$2"; }

# reads_as ROW: standard input gives this row, whether it comes whole or a byte at a time.
reads_as() {
    cat >in.json
    is "$(tscat --to jsonl in.json)" "{\"time\":1772402400,$1}"
    dd if=in.json bs=1 status=none | tscat | cmp - <(tscat in.json)
}

@test "JSON may have bare NaN and Infinity, as Python writes them" {
    series a NaN | reads_as '"node":"a","m":null'
    series a -Infinity | reads_as '"node":"a","m":-1e999'
    series NaN Infinity | reads_as '"node":"NaN","m":1e999'
    refuses 1 'stdin:1: this is not valid JSON' tscat < <(series a Nan)
    series a -1.5e+2 | reads_as '"node":"a","m":-150'
}

@test "a JSON string may hold escapes and Windows-1252" {
    series '\\\\\\"NaN' 1 | reads_as '"node":"\\\"NaN","m":1'
    series 'caf\xe9' 1 | reads_as '"node":"café","m":1'
    series '\\ud83d\\ude00' 1 | reads_as '"node":"😀","m":1'
}

@test "JSON documents may follow each other, each with a byte-order mark" {
    is "$(for node in a b; do printf '\xef\xbb\xbf' && series $node 1; done | columns node)" a b
}

@test "JSON that is cut at any byte is refused" {
    series '\\u00e9' NaN >whole.json
    for ((length = 3; length < $(wc -c <whole.json); length++)); do
        refuses 1 'stdin:2: the JSON is cut short' tscat < <(cat whole.json && echo && head -c $length whole.json)
    done
}

@test "errors in JSON name their line" {
    refuses 1 'stdin:3: this is not valid JSON' tscat < <(series a '\n\n1 2')
    refuses 1 'stdin:2: a number was due' tscat < <(series a '\n"x"\n')
    refuses 1 'stdin:1: a text holds a NUL' tscat < <(series '\\u0000' 1)
    refuses 1 'stdin:2: the JSON nests deeper than the limit of 8' tscat < <(lines '{"a":' '[[[[[[[[[')
}

@test "JSON of any length is read in flat memory" {
    needs_true_memory
    { printf '{"stats":[' && seq -s , 4000000 | tr -d '\n' && printf '],"result":' && series a 1 && echo '}'; } >long.json
    holds "$(peak_kib tscat long.json) < 16384"
}
