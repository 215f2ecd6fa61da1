# emd-calibrate predictions, and emd-loss --test.
source "$EMD_SOURCE/tests/cli/lib.sh"

awk 'BEGIN { print "g cut observed a b c"
    for (i = 1; i <= 60; i++) print i % 12, i % 7 == 0, 3 + int(i / 12) + i * i % 7 % 4, 4 + i / 12, 5 + i / 20, 7 }' >data.txt
quick() { emd-calibrate predictions -n 6 -c 2^-6,1 "$@" 2>/dev/null; }

quick data.txt >whole.tsv
equal 'a panel for each rival' "$(columns whole.tsv a b | uniq | xargs)" 'a b a c'
same_on_any_threads 'a calibration of counts' quick data.txt --loss negbin --models a,b
equal 'shards hold the whole' "$({ quick data.txt --shard 1/2 && quick data.txt --shard 2/2; } | rows | sort -u)" "$(rows whole.tsv | sort)"
head -n 20 whole.tsv >part.tsv
quick data.txt --resume -o part.tsv
check 'a run resumes' cmp part.tsv whole.tsv
quick data.txt --models a,c --replay 5 |
    emd-bemd -c 1 --paths 256 --seed "$(cell seed experiment=5 b=c c=1 <whole.tsv)" --print pairs >replayed.tsv 2>/dev/null
near 'a replay gives the same B' "$(cell bemd a=a <replayed.tsv)" \
    "$(cell bemd experiment=5 b=c c=1 <whole.tsv)" 1e-12
emd-calibrate predictions data.txt --models a,b -n 6 >chosen.tsv 2>/dev/null
equal 'a list that was chosen gives the rows of one that was given' "$(rows chosen.tsv)" \
    "$(quick data.txt --models a,b -c "$(cell c experiment=1 <chosen.tsv | paste -sd ,)" | rows)"
for options in '--loss student,laplace' '--loss gamma,gaussian' '--loss weibull --censored cut' '--loss uniform' \
    '--loss squared --group g' '--loss poisson,negbin' '--scale-column b'; do
    read -ra words <<<"$options"
    equal "$options" "$(quick data.txt --models a,b "${words[@]}" | cell bemd | grep -c '^[0-9]')" 12
done
equal 'a known offset' "$(quick data.txt --vary 'offset=2, gain=lognormal(0,0.1)' | cell offset | uniq)" 2

refuses 'an unknown variable' 2 '"bias" is not offset=' emd-calibrate predictions --vary bias=1 data.txt
refuses 'a gain that may be negative' 2 'above 0' emd-calibrate predictions --vary 'gain=normal(0,1)' data.txt
refuses 'a shard of an open-ended run' 2 'need -n and -c' emd-calibrate predictions --shard 1/2 data.txt
refuses 'identical predictions' 1 'nothing to calibrate' emd-calibrate predictions <<<$'observed a b\n1 2 2\n4 3 3\n5 7 7'

# The data's residuals are 2 and -2, so a residual of 4 costs ln(2 sqrt(2 pi)) + 2.
printf 'observed m\n3 1\n5 7\n' >fit.txt
printf 'observed m\n5 1\n1 1\n' >new.txt
near 'test losses keep the scale of the data' "$(emd-loss fit.txt --test new.txt 2>/dev/null | cell loss source=test | head -n 1)" 3.612085713765 1e-9
