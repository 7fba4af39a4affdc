#!/usr/bin/env bats
load helpers

@test "every pipe gets every byte, though one is slow and one has gone" {
    seq 3000000 >numbers
    mkfifo quick slow gone
    cmp quick numbers &
    quick=$!
    { sleep 0.3 && cmp - numbers; } <slow &
    slow=$!
    head -c 1 gone >first &
    tstee quick slow gone <numbers
    wait $quick
    wait $slow
    is "$(cat first)" 1
}

@test "a reader that stalls stops no other, and is cut off before it fills the memory" {
    mkfifo stalled quick
    exec 5<>stalled
    wc -c <quick >count &
    head -c 200M /dev/zero | tstee stalled quick 2>err
    wait $!
    is "$(cat count)" $((200 << 20))
    is "$(cat err)" 'tstee: stalled: its reader has stalled, and is cut off'
}

@test "what is no pipe is refused, and left as it is" {
    echo mine >file
    refuses 1 'file: not a pipe' tstee file <<<other
    is "$(cat file)" mine
    refuses 1 'none: No such file' tstee none </dev/null
    refuses 2 'name the pipes' tstee
}
