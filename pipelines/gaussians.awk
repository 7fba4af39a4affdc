# Turns the CSV of `trueexplain show` into a table for gnuplot: x, then a column for each curve.
# It draws the `most` states that lie furthest from 0, half of them on each side.

# The apostrophe that guards a spreadsheet is no part of the name.
function plain(text) {
    return text ~ /^'[-=+@]/ ? substr(text, 2) : text
}

NR == 1 {
    for (i = split_csv($0, field); i > 0; i--)
        at[field[i]] = i
    if (ENVIRON["NODE"] != "*" && !("node" in at))
        exit 1
    next
}

{
    split_csv($0, field)
    if ("node" in at && plain(field[at["node"]]) != ENVIRON["NODE"])
        next
    if ("class" in at && plain(field[at["class"]]) != ENVIRON["CLASS"])
        next
    mean[++states] = field[at["mean"]]
    deviation[states] = field[at["deviation"]]
    name[states] = plain(field[at["service"]]) " = " plain(field[at["state"]])
    gsub(/["\t]/, " ", name[states])
}

END {
    if (states == 0)
        exit 1
    printf "x"
    for (i = 1; i <= states; i++) {
        if (i > (most + 1) / 2 && i <= states - int(most / 2))
            continue
        drawn[++curves] = i
        printf "\t\"%s\"", name[i]
        if (mean[i] - 4 * deviation[i] < low)
            low = mean[i] - 4 * deviation[i]
        if (mean[i] + 4 * deviation[i] > high)
            high = mean[i] + 4 * deviation[i]
    }
    for (step = 0; step <= 4000; step++) {
        x = low + (high - low) * step / 4000
        printf "\n%g", x
        for (k = 1; k <= curves; k++) {
            z = (x - mean[drawn[k]]) / deviation[drawn[k]]
            printf "\t%g", (z * z < 100 ? exp(-z * z / 2) / (deviation[drawn[k]] * 2.5066283) : 0)
        }
    }
    print ""
}
