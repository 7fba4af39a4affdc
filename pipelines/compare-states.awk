# Reads labelled states as CSV, twice, and writes the same rows in three forms into ENVIRON["WORK"]:
# states.csv for trueexplain, one-hot.csv for the other learners, and rule.csv with the verdict of
# "any service is CRITICAL". In each the label is 1 for a fault, else 0.

FNR == 1 { pass++ }

FNR == 1 || (/(^|,)time(,|$)/ && /(^|,)label(,|$)/) {
    columns = split_csv($0, heading)
    split("", at)
    for (i = 1; i <= columns; i++) {
        at[heading[i]] = i
        is_key[i] = heading[i] ~ /^(time|node|job|segment|start|end|label|run|app|input|intensity|key:.*)$/
    }
    if (!("time" in at && "node" in at && "label" in at))
        exit 1
    if (pass == 2 && FNR == 1) {
        states = ENVIRON["WORK"] "/states.csv"
        one_hot = ENVIRON["WORK"] "/one-hot.csv"
        rule = ENVIRON["WORK"] "/rule.csv"
        names = numbered = "time,node,label"
        for (s = 1; s <= services; s++)
            names = names "," quote_csv(service[s])
        for (t = 1; t <= terms; t++)
            numbered = numbered ",s" t
        print names >states
        print numbered >one_hot
        print "time,node,label,predicted" >rule
    }
    next
}

{
    split_csv($0, field)
    label = field[at["label"]]
    if (label == "" || label == "skip")
        next
    split("", active)
    split("", state)
    critical = 0
    for (i = 1; i <= columns; i++) {
        if (is_key[i] || field[i] == "" || field[i] == "NaN")
            continue
        if (!(heading[i] in known))
            service[known[heading[i]] = ++services] = heading[i]
        if (!((heading[i], field[i]) in term))
            term[heading[i], field[i]] = ++terms
        active[term[heading[i], field[i]]]
        state[heading[i]] = field[i] ~ /[",]/ ? quote_csv(field[i]) : field[i]
        critical = critical || field[i] == "2" || field[i] == "CRITICAL"
    }
    if (pass == 1)
        next
    normal = ENVIRON["HEALTHY"] == "" ? label == "0" || label == "healthy" : label == ENVIRON["HEALTHY"]
    if (!(field[at["node"]] in node))
        node[field[at["node"]]] = ++nodes
    words = ones = keys = field[at["time"]] "," node[field[at["node"]]] "," !normal
    for (s = 1; s <= services; s++)
        words = words "," state[service[s]]
    for (t = 1; t <= terms; t++)
        ones = ones "," (t in active)
    print words >states
    print ones >one_hot
    print keys "," critical >rule
}
