#!/usr/bin/env bats
# The work that the scripts leave to the tools: tsgroup, tscat --print, tsstates --encode and
# trueexplain show --curves.
load helpers

@test "tsgroup gives each statistic for each group, in order of appearance, without missing values" {
    lines node,x b,1 '"a,""1""",10' b,2 b, b,9 b,4 c, >rows.csv
    is "$(tsgroup --by node -s count -s 'n=count(x)' -s 'sum(x)' -s 'share(x):.2f' -s 'mean(x)' -s 'sd(x):.3g' \
        -s 'min(x)' -s 'median(x)' -s 'max(x)' --to csv rows.csv)" \
        'node,count,n,sum(x),share(x),mean(x),sd(x),min(x),median(x),max(x)' \
        b,5,4,16,0.62,4,3.56,1,3,9 '"a,""1""",1,1,10,0.38,10,0,10,10,10' c,1,0,0,0.00,NaN,,NaN,NaN,NaN
}

@test "tsgroup keeps combinations apart, and has one group without --by" {
    is "$(lines a,b x,yz xy,z x,yz | tsgroup --by a --by b --to csv)" a,b,count x,yz,2 xy,z,1
    is "$(lines x | tsgroup --to csv)" count 0
    is "$(lines job,x 1,0 4,0 | tsgroup -s 'mean(job)' --to jsonl)" '{"mean(job)":2.5}'
}

@test "tsgroup refuses what it cannot compute" {
    lines node,x a,1 >rows.csv
    for statistic in mean 'mean()' 'mode(x)' 'mean(x' 'mean(x):.3s' 'mean(x):.99f' 'mean(x):%n' ''; do
        refuses 2 "not '$statistic'" tsgroup -s "$statistic" rows.csv
    done
    refuses 1 "no column 'y', which --by needs" tsgroup --by y rows.csv
    refuses 1 "'node' holds 'a', which is not a number" tsgroup -s 'sum(node)' rows.csv
    refuses 1 'many values in a window' tsgroup -s 'sum(x)' <(lines time,x 1,1 2,2 | tswin -w 2)
}

@test "tscat --print writes values as they are" {
    lines time,node,x '1.5,"a,""b""",18446744073709551615' "2,'=c," >rows.csv
    is "$(tscat --print node --print time --print x rows.csv)" $'a,"b"\t1.5\t18446744073709551615' $'=c\t2\t'
    refuses 1 "no column 'y', which --print needs" tscat --print y rows.csv
    [ ! -s refused.out ]
}

@test "tsstates --encode numbers the nodes and states of the labelled rows" {
    lines time,node,label,a,b '1,"n,9",ok,,"x,y"' 2,n1,,WARNING,z 3,n1,down,CRITICAL,z '4,"n,9",skip,OK,z' >rows.csv
    is "$(tsstates --encode states --to csv rows.csv)" time,node,label,b,a '1,1,0,"x,y",' 3,2,1,z,CRITICAL
    is "$(tsstates --encode one-hot --to csv rows.csv)" time,node,label,s1,s2,s3 1,1,0,1,0,0 3,2,1,0,1,1
    is "$(tsstates --encode rule --healthy down --to csv rows.csv)" time,node,label,predicted 1,1,1,0 3,2,0,1
    is "$(lines time,node,label,a 1,n,0,0 2,n,1,0 3,n,2,0 | tsstates --encode rule | tscat --print label)" 0 1 1
}

@test "trueexplain show --curves gives the density of the highest and the lowest beliefs" {
    lines label,a,b 0,OK,OK 1,CRITICAL,OK 0,OK,WARNING | trueexplain train -o model
    trueexplain show -m model --curves 2 -o curves
    is "$(tscat --print name curves | uniq)" "$(trueexplain show -m model | tscat --print mean --print service --print state |
        grep -vF '*' | sort -gr | sed -n '1p;$p' | awk '{ print $2 " = " $3 }')"
    deviation=$(trueexplain show -m model | tscat --where service=a --where state=CRITICAL --print deviation)
    peak=$(tscat --where curve=1 curves | tsgroup -s 'peak=max(density)' | tscat --print peak)
    holds "($peak * $deviation - 0.39894) ^ 2 < 1e-8"
    refuses 1 'no such beliefs' trueexplain show -m model --curves 2 --of-node n1
    refuses 2 'give --curves too' trueexplain show -m model --of-class a
}
