# What goes into a verdict: matched counts, the unit, and the sampling error of a gap.
source "$EMD_SOURCE/tests/cli/lib.sh"

# results: a table with its notes, but without the stages that it went through.
results() { grep -v '^# stage'; }
# gap COLUMN ARGUMENT...: that column of the gap from a to b.
gap() { emd-bemd --print gaps "${@:2}" 2>/dev/null | cell "$1" a=a b=b; }
# noise N RHO: a column of Gaussian noise whose neighbours have that correlation.
noise() {
    awk -v n="$1" -v rho="$2" 'function uniform() { return (x = x * 16807 % 2147483647) / 2147483647 }
        BEGIN { x = 12345; for (i = 0; i < n; i++)
            print e = rho * e + sqrt(1 - rho * rho) * sqrt(-2 * log(uniform())) * cos(6.283185307 * uniform()) }'
}
# predictions K: that noise, a right model and two offset ones, all times K.
predictions() { awk -v k="$1" 'BEGIN { print "observed,a,b,c" } { printf "%.12g,0,%g,%g\n", k * $1, 0.3 * k, -k }'; }

# Rows are independent, so the variance of the mean loss is that of one loss over n, whatever drifts.
# dependence ARGUMENT...: how many times larger it is taken to be.
dependence() {
    emd-loss --synthetic-count 100 "$@" >drift.tsv 2>/dev/null
    paste <(emd-bemd --paths 64 drift.tsv 2>/dev/null | cell se) <(emd-bemd --paths 64 --independent drift.tsv 2>/dev/null | cell se) |
        awk '{ print ($1 / $2) ^ 2 }'
}
# growing SCALE: noise that grows 400-fold, and a model with that scale, which is an awk expression.
growing() { noise 600 0 | awk 'BEGIN { print "observed,m,m.scale" } { s = exp(NR / 100); print s * $1 ",0," '"$1"' }'; }
near 'a scale that grows as foretold is no dependence' "$(growing s | dependence --models m)" 1 0.4
check 'one that grows otherwise is' awk "BEGIN { exit !($(growing '20 + NR / 600' | dependence --models m) > 10) }"
noise 600 0 | awk 'BEGIN { print "observed,m,out" } { end = 2 - NR / 150; print ($1 < end ? $1 : end) ",0," ($1 >= end) }' >enrolled.csv
near 'nor is a drift of the censoring times' "$(dependence --models m --censored out enrolled.csv)" 1 0.4

# The values are R's: t.test(a, b, paired = TRUE), the unpaired error, and a paired test of the
# three groups' means.
printf '%s\n' a,b,site 3,1,x 1,1,y 4,2,z 1,0,x 5,4,y 2,2,z >wide.csv
{
    echo model,source,loss,site
    awk -F , 'NR > 1 { for (m = 1; m <= 2; m++) for (s = 0; s < 2; s++)
        print (m == 1 ? "a," : "b,") (s ? "synthetic," : "observed,") $m "," $3 }' wide.csv
} >long.csv
near 'columns are paired' "$(gap se wide.csv wide.csv)" 0.3651484 1e-7
near "and judged by Student's law" "$(gap p wide.csv wide.csv)" 0.0408594 1e-7
near 'rows in no known order are not paired' "$(gap se long.csv)" 0.8692270 1e-7
check 'with a remark' grep -q 'judged unpaired.*--paired' <<<"$(emd-bemd long.csv)"
near 'unless they are said to be' "$(gap se --paired long.csv)" 0.3651484 1e-7
near 'even after emd-ppf' "$(emd-ppf long.csv | gap se --paired)" 0.3651484 1e-7
printf '%s\n' a,b 1,0 1,1 2,1 3,2 4,2 5,4 >sorted.csv
near 'sorted columns are not paired' "$(gap se sorted.csv sorted.csv)" 0.8692270 1e-7
near 'groups are the independent units' "$(gap se --group site wide.csv wide.csv)" 0.2886751 1e-7
equal 'and give the degrees of freedom' "$(emd-ppf --group site --paired long.csv | gap df)" 2
refuses 'one group' 1 'all rows are in one group' emd-bemd --group site < <(sed 's/[yz]$/x/' long.csv)
refuses 'a missing group' 1 'stdin:2: the group is missing' emd-bemd --group site < <(sed '2s/x$//' long.csv)
refuses 'groups of quantiles' 2 'quantiles, which have no groups' emd-bemd --group site < <(emd-ppf long.csv)

# Few losses go through emd-ppf as deviations, and many as distances.
for n in 400 9000; do
    noise $n 0.8 | predictions 1 | emd-loss --synthetic-count 500 >losses.tsv 2>/dev/null
    emd-ppf losses.tsv >quantiles.tsv
    for options in '--print summary' '--print gaps' '--print gaps --models c,a' '--print gaps --independent'; do
        read -ra words <<<"$options --paths 256"
        equal "$n rows, $options: the same with and without emd-ppf" \
            "$(emd-bemd "${words[@]}" quantiles.tsv | results)" "$(emd-bemd "${words[@]}" losses.tsv | results)"
    done
done
equal 'many rows leave a short record' "$(awk '$2 == "distances" { print NF - 3 }' quantiles.tsv | xargs)" '0 1 2'
equal 'which a grid and a second emd-ppf keep' "$(emd-ppf --res 4 --models b,a quantiles.tsv | gap se)" "$(gap se losses.tsv)"
equal 'but which pairs only its own table' \
    "$(cat <(emd-ppf --models c,a losses.tsv) <(emd-ppf --rename c=d --models d,b losses.tsv) | gap paired)" no
refuses 'a damaged record' 1 'the record "distances"' emd-bemd < <(sed '/^# distances.c/s/$/x/' quantiles.tsv)

# A correlation of 0.8 makes (1 + 0.8) / (1 - 0.8) = 9 rows worth one.
near 'dependence widens the error of a gap' \
    "$(awk "BEGIN { print $(gap se losses.tsv) / $(gap se --independent losses.tsv) }")" 3 0.4
emd-bemd losses.tsv >summary.tsv
near 'and that of a risk' "$(cell se model=a <summary.tsv)" "$(awk 'BEGIN { print 3 * sqrt(0.5 / 9000) }')" 0.004
check 'with a remark' grep -q 'count the 9000 rows as' summary.tsv
noise 400 0 | sort -g | predictions 1 | emd-loss >losses.tsv 2>/dev/null
equal 'sorting by the observations is no dependence' "$(gap df losses.tsv)" 399
check 'with a remark' grep -q 'sorted by its observations' <<<"$(emd-bemd losses.tsv)"

noise 400 0 >noise.txt
in_unit() { predictions "$1" <noise.txt | emd-loss --loss squared 2>/dev/null | rows | emd-bemd --paths 1024 "${@:2}"; }
in_unit 1 >metres.tsv
near 'B does not depend on the unit of the data' "$(in_unit 1000 | cell vs_b model=a)" "$(cell vs_b model=a <metres.tsv)" 1e-3
# The square of a normal of variance v has variance 2 v^2, so s = 2 v.
near 'the unit of squared errors is twice their mean' "$(sed -n 's/^# loss-unit.s=//p' metres.tsv)" \
    "$(cell risk model=a <metres.tsv | awk '{ print 2 * $1 }')" 0.01
equal "the paper's scheme has a unit of 1" "$(in_unit 1000 --res 4 | results)" "$(in_unit 1000 --res 4 --unit 1 | results)"
equal 'so have nats' "$(emd-ppf losses.tsv | emd-bemd --print samples --paths 1 | grep loss-unit)" $'# loss-unit\ts=1'
near 'paths are drawn in the same unit as risks' \
    "$(in_unit 1 --print paths | cell q model=c path=1 phi=0.5)" \
    "$(in_unit 1 --print paths --unit "$(sed -n 's/^# loss-unit.s=//p' metres.tsv)" --models c | cell q path=1 phi=0.5)" 0

spread() { head -23 noise.txt | predictions 1 | emd-loss --synthetic-count "$1" 2>/dev/null | emd-bemd --models a | cell R_sd; }
near 'the number of synthetic losses does not matter' "$(awk "BEGIN { print $(spread 100000) / $(spread 4096) }")" 1 0.05

check 'a reversed ranking is pointed out' grep -q 'At c = 4, B has reversed a ranking: outlier has a lower risk than heavy' \
    <<<"$(emd-bemd --res 8 -c 4 --models heavy,outlier "$data"/emd/{observed,synthetic}.tsv 2>/dev/null)"
check 'a sound one is not' test -z "$(grep reversed summary.tsv)"

# At c = 0.125 B comes true; at c = 0.01 it is as sure, and right half the time.
calibration() {
    printf '# emd-table 1 calibration\n# method\t%s\tcounts=matched\nexperiment\tc\tbemd\tbconf\n' "$1"
    awk -v OFS='\t' 'BEGIN { for (i = 1; i <= 512; i++) { b = i % 2 ? 0.99 - i / 1e5 : 0.01 + i / 1e5
        print i, 0.01, int(i / 2) % 2 ? b : 1 - b, i % 2; print i, 0.125, b, i % 2 } }'
    echo '# end'
}
calibration unit=3 >calibration.tsv
equal 'a calibration gives c and the unit' "$(emd-bemd --calibration calibration.tsv losses.tsv | results)" \
    "$(emd-bemd -c 0.125 --unit 3 losses.tsv | results)"
equal 'or its rule, even for nats' "$(emd-bemd --calibration <(calibration unit=spread) losses.tsv | grep loss-unit)" \
    "$(rows losses.tsv | emd-bemd | grep loss-unit)"
refuses 'a calibration that supports no c' 1 'no value of c' emd-bemd --calibration <(grep -v 0.125 calibration.tsv) losses.tsv
refuses 'a calibration beside -c' 2 'takes the place of -c' emd-bemd --calibration calibration.tsv -c 1 losses.tsv
