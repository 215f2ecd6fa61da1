# emd-loss: held-out predictions, groups, the baseline and its remarks. The expected losses are from
# R's dnorm, and from its optim on dt for Student's law.
source "$EMD_SOURCE/tests/cli/lib.sh"

cat >six.csv <<'END'
site,w,observed,m,m.held_out
p,1,3,4,5
p,2,9,8,7
q,1,4,5,7
q,2,12,11,10
r,1,7,8,9
r,4,20,17,15
END

# losses MODEL ARGUMENT...: that model's observed losses.
losses() { emd-loss --synthetic-count 2 "${@:2}" 2>/dev/null | cell loss source=observed "model=$1"; }
first() { losses "$@" | sed -n 1p; }
last() { losses "$@" | sed -n '$p'; }
risk() { losses "$@" | awk '{ sum += $1 } END { printf "%.10f", sum / NR }'; }
models() { emd-loss --synthetic-count 2 "$@" 2>/dev/null | cell model | uniq | xargs; }
remarks() { { emd-loss --synthetic-count 2 "$@" >/dev/null; } 2>&1; }
says() { check "$1" grep -qF -- "$2" <<<"$(remarks "${@:3}")"; }
omits() { equal "$1" "$(remarks "${@:3}" | grep -cF -- "$2")" 0; }

# fitted FIELDS [RECORD]: six.csv as emd-fit would write it, with those fields on record for m.
fitted() {
    printf '# emd-table 1 predictions\n# observed\tobserved\n# model\tm\tloss=gaussian\t%b\n%b' "$1" "${2-}"
    tr , '\t' <six.csv
    echo '# end'
}

equal 'a held-out column is no model' "$(models six.csv)" m
equal 'nor is it under --in-sample' "$(models --in-sample six.csv)" m
equal 'it follows a model that is renamed' "$(models --rename m=n six.csv)" n
equal 'alone, it is a model' "$(cut -d , -f 3,5 six.csv | models)" m.held_out
near 'held-out predictions are judged, at their own scale' "$(first m six.csv)" 2.219070301 1e-9
near '--in-sample judges the fit' "$(first m --in-sample six.csv)" 1.556873178 1e-9
near 'a fitted scale is fitted again' \
    "$(fitted 'scale=2\tscale-fitted=yes\theld-out=m.held_out' | first m)" 2.219070301 1e-9
near 'a fixed scale stays' "$(fitted 'scale=2\theld-out=m.held_out' | first m)" 2.112085714 1e-9
near 'fitted scales change by one factor' \
    "$(fitted 'scale-column=w\tscale-fitted=yes\theld-out=m.held_out' | last m)" 3.1490512 1e-7
near 'error bars stay' "$(last m --scale-column w six.csv)" 3.086482894 1e-9
says 'the columns are accounted for' '"m.held_out" as held-out predictions' six.csv
says 'only some models are held out' '"w" has none' --models m,w six.csv

equal 'the baseline is added last' "$(models --baseline six.csv)" 'm constant'
equal 'it takes a free name' "$(models --baseline --rename m=constant six.csv)" 'constant baseline'
near 'it is the mean' "$(first constant --baseline --in-sample six.csv)" 3.244674244 1e-8
near 'it is held out when the models are' "$(first constant --baseline six.csv)" 3.426995801 1e-8
near 'it holds out whole groups' "$(last constant --baseline --loss squared --group site six.csv)" 169 1e-6
near 'the groups on record are followed' \
    "$(fitted 'scale=2' '# group\tsite\n' | last constant --baseline --loss squared)" 169 1e-6
near 'it shares error bars' \
    "$(first constant --baseline --in-sample --scale-column w six.csv)" 4.712259555 1e-8
near 'it is the median under the absolute loss' \
    "$(sed '$d' six.csv | first constant --baseline --in-sample --loss absolute)" 4 1e-5
near 'it is fitted under Student noise' \
    "$(risk constant --baseline --in-sample --loss student six.csv)" 3.18234903 1e-7
equal 'it needs no column of synthetic observations' \
    "$(emd-loss --baseline --synthetic six.csv six.csv 2>/dev/null | cell model source=synthetic | uniq -c | xargs)" \
    '6 m 12000 constant'

omits 'a good model beats a constant' 'beats a constant' six.csv
says 'a poor one does not' 'no model beats a constant: its mean loss is 3.159,' --models w six.csv
says 'the constant is held out for that remark too' 'its mean loss is 3.341,' <<<"$(sed '1s|.*|site,m.held_out,observed,m,other|' six.csv | cut -d , -f 1-4)"
says 'the remark stays with --baseline' 'no model beats a constant' --baseline --models w six.csv
awk 'BEGIN { print "observed,right,late"
             for (i = 0; i < 20000; i++) print sin(i / 50) + i % 7 / 10 "," sin(i / 50) "," cos(i / 50) }' >long.csv
omits 'a long series in phase beats a constant' 'beats a constant' long.csv
says 'out of phase it does not' 'no model beats a constant' --models late long.csv
says 'nothing beats it on equal observations' 'no model beats a constant' <<<$'observed,m\n1,2\n1,3\n1,0.5'

awk 'BEGIN { print "observed,flat,rising"; for (i = 0; i < 200; i++) print i "," 100.5 + i % 3 "," 0.9 * i + 0.5 }' >sorted.csv
says 'a sorted sample is independent' 'sorted by their observations' --models flat sorted.csv
omits 'a growth curve is not' 'sorted by' sorted.csv

refuses 'one group' 1 'at least two groups' emd-loss --group site < <(sed 's/^[qr],/p,/' six.csv)
refuses 'a row without a group' 1 ':4: this row has no group' emd-loss --group site < <(sed '4s/^q//' six.csv)
refuses 'a row whose group is NA' 1 ':4: this row has no group' emd-loss --group site < <(sed '4s/^q/NA/' six.csv)
refuses 'an unknown group' 1 'subject' emd-loss --group subject six.csv
refuses 'the observations as groups' 2 'cannot also be the groups' emd-loss --group observed six.csv
