#!/usr/bin/env bats
load helpers
load past_limits

@test "input past each limit is refused with its name, under a cap of 512 MiB" {
    make_inputs_past_limits >cases
    while IFS='|' read -r limit message command; do
        echo "$limit"
        [[ $command == *' -w '* ]] && status=2 || status=1
        # The sanitizers reserve terabytes of addresses.
        refuses $status "$message" bash -c "[ -n '${SANITIZED:-}' ] || ulimit -v 524288; exec $command" </dev/null
    done <cases
    is "$(wc -l <cases)" 18
}
