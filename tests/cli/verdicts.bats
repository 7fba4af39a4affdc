#!/usr/bin/env bats
# vote and tsscore
load helpers

voted() { lines predicted "${@:2}" | xargs -n 1 | sed 's/^h$/healthy/' | vote "$1" -c 3 | columns predicted | cut -c1 | xargs; }

@test "the majority of the last three wins, and of equals the latest" {
    is "$(voted --rule=majority h h a h a a b h)" 'h h h h a a a h'
}

@test "the consecutive rule needs all three to agree" {
    is "$(voted --rule=consecutive a a a a b b b h)" 'h h a a h h b h'
}

@test "an alarm clears within -c windows" {
    is "$(voted --rule=majority a a a a a a a a a a h h h)" 'a a a a a a a a a a a h h'
}

@test "votes stay within a node, a job and a segment" {
    is "$(lines node,job,segment,predicted a,1,0,x a,1,0,x b,1,0,y a,2,0,y a,1,9,y | vote | columns predicted | xargs)" 'x x y y y'
}

@test "--changes writes the first verdict and each change, with the verdict's own probability" {
    lines start,predicted,confidence,p_x,p_y 0,x,1,1,0 1,x,1,1,0 2,y,.6,.4,.6 3,y,.7,.3,.7 4,y,1,0,1 >x.csv
    is "$(vote --changes x.csv | columns start,predicted)" 0,x 3,y
    is "$(vote x.csv | columns predicted,confidence | sed -n 3p)" x,0.4
}

@test "a node that falls silent is reported once, and again speaks when it returns; a new job is no silence" {
    awk 'BEGIN { print "node,job,start,end,predicted"
                 for (t = 0; t < 900; t += 15) for (n = 1; n <= 3; n++)
                     if ((n != 2 || t < 150 || t >= 600) && (n != 3 || t < 300 || t > 345)) print "n" n "," (n == 3 && t > 300) "," t "," t + 60 ",healthy" }' >x.csv
    is "$(vote --changes x.csv | columns node,start,predicted)" n1,0,healthy n2,0,healthy n3,0,healthy n2,195,silent n3,360,healthy n2,600,healthy
}

scored() {
    lines app,label,predicted u,healthy,healthy u,healthy,healthy u,healthy,healthy u,healthy,a \
        v,a,a v,a,healthy v,b,a v,b,b v,b,b v,,a v,skip,b
}

@test "scores equal their definitions" {
    holds "($(scored | figure macro_f1) - (0.75 + 0.4 + 0.8) / 3) ^ 2 < 1e-24"
    is "$(scored | figure false_alarm_rate) $(scored | figure miss_rate) $(scored | figure rows)" '0.25 0.2 9'
    is "$(scored | figure miss_rate --healthy b)" 0
    is "$(scored | tsscore | tscat --where class=b | columns metric,predicted,value | sed 2d | xargs)" \
        'precision,,1 f1,,0.8 support,,3 confusion,a,1 confusion,b,2 confusion,healthy,0'
}

@test "--by scores each value of a key apart" {
    is "$(scored | tsscore --by app | tscat --where metric=false_alarm_rate | columns app,value)" u,0.25 v,NaN
    refuses 1 "no key 'rack'" tsscore --by rack < <(scored)
}

@test "people get the scores, the classes and the confusion matrix" {
    scored | tsscore --to table 2>err >shown
    grep -E '^macro_f1 +0.6500$' shown
    scored | tsscore --by app --to table | grep -E '^u +0.4286 +0.2500 +NaN '
    grep -E '^healthy +1 +0 +3$' shown
    grep -q 'left out 2 rows with no label' err
}

@test "predictions with no labels cannot be scored" {
    refuses 1 'none of the 1 rows has a label' tsscore < <(lines predicted x)
}
