# The pipeline from losses to a verdict.
source "$EMD_SOURCE/tests/cli/lib.sh"
observed=$data/emd/observed.tsv synthetic=$data/emd/synthetic.tsv

# Against the reference, within four Monte Carlo errors and 0.1% of the losses' deviation.
for res in 8 auto; do
    options=(-c '2^-6,0.25,4' --paths 20000 --independent)
    if [[ $res == auto ]]; then options+=(--unit 1); else options+=(--res "$res"); fi
    emd-bemd "${options[@]}" "$observed" "$synthetic" >summary.tsv 2>/dev/null
    equal "risks at resolution $res match the reference" "$(rows summary.tsv | awk -F '\t' -v res=$res '
        function near(x, y, errors) { return (x - y) ^ 2 <= (errors * sd / 100 + 1e-3 * $4 * sqrt(2000)) ^ 2 }
        NR == FNR { if ($2 == res) expected[$3, $1] = $0; next }
        FNR > 1 {
            split(expected[$1, $2], e); sd = e[7]
            good += near($3, e[4], 0) && near($5, e[6], 4) && near($6, sd, 6) && near($7, e[8], 8) && near($8, e[9], 14)
        }
        END { print good }' "$data/emd/risks.tsv" -)" 15
    while read -r _ c a b expected; do
        near "B($a, $b) at c = $c, resolution $res" "$(cell "vs_$b" c="$c" model="$a" <summary.tsv)" "$expected" 0.02
    done < <(grep "^$res" "$data/emd/pairs.tsv")
done

emd-bemd -c 1e-14 --unit 1 --paths 10 "$observed" "$synthetic" >still.tsv 2>/dev/null
while read -r model _ _ _ integral _; do
    near "as c vanishes, R of $model is the integral" "$(cell R_mean model="$model" <still.tsv)" "$integral" \
        "$(awk "BEGIN { print 1e-6 * $integral }")"
done < <(grep $'auto\t4' "$data/emd/risks.tsv")

emd-loss "$examples/co2.csv" >losses.tsv
emd-ppf losses.tsv >quantiles.tsv
emd-bemd quantiles.tsv >co2.tsv
for pair in line=2.379232 parabola=2.196085 cubic=2.161525 seasonal=1.315406; do
    near "the mean loss of ${pair%=*}" "$(cell risk model="${pair%=*}" <co2.tsv)" "${pair#*=}" 1e-6
done
near 'B(line, parabola)' "$(cell vs_parabola model=line <co2.tsv)" 0.24 0.02
near 'B(parabola, cubic)' "$(cell vs_cubic model=parabola <co2.tsv)" 0.47 0.02
equal 'the seasonal model rejects the rest' "$(cell by verdict=rejected <co2.tsv | xargs)" 'seasonal seasonal seasonal'
equal 'every stage is on record' "$(grep '^# stage' co2.tsv | cut -f 2 | xargs)" 'emd-loss emd-ppf emd-bemd'

equal 'emd-bemd reads losses as emd-ppf does' "$(emd-bemd losses.tsv | rows)" "$(rows co2.tsv)"
emd-bemd --independent quantiles.tsv >independent.tsv
equal 'the order of rows matters only to sampling errors' \
    "$({ rows losses.tsv | sed -n 1p && rows losses.tsv | sed 1d | shuf --random-source=losses.tsv; } |
        emd-bemd --unit 1 --models line,parabola,cubic,seasonal | rows)" "$(rows independent.tsv)"
equal 'so do the records of quantiles' "$(rows quantiles.tsv | emd-bemd --unit 1 | rows)" "$(rows independent.tsv)"
equal 'leaving models out leaves the draws alone' \
    "$(emd-bemd --models cubic,line --print pairs losses.tsv | cell bemd a=line)" "$(cell vs_cubic model=line <co2.tsv)"
equal 'tables may be joined or listed' \
    "$(cat <(emd-ppf --models line losses.tsv) <(emd-ppf --models cubic losses.tsv) | emd-bemd | rows)" \
    "$(emd-bemd <(emd-loss --models line "$examples/co2.csv") <(emd-loss --models cubic "$examples/co2.csv") | rows)"
equal 'a grid serves its own resolution' "$(emd-ppf --res 8 losses.tsv | emd-bemd --res 8 | rows)" \
    "$(emd-bemd --res 8 losses.tsv | rows)"
equal 'a grid has 2^N + 1 points' "$(emd-ppf --res 2 losses.tsv | cell phi model=line source=observed | xargs)" '0 0.25 0.5 0.75 1'
equal 'pairs are ordered both ways' "$(emd-bemd --print pairs -c 1,2 losses.tsv | cell bemd | wc -l)" 24
near 'a path integrates to its risk' \
    "$(emd-bemd --res 1 --print paths --models line losses.tsv | cell q path=7 | xargs | awk '{ printf "%.12f", ($1 + 4 * $2 + $3) / 6 }')" \
    "$(emd-bemd --res 1 --print samples --models line losses.tsv | cell R | sed -n 7p)" 1e-10
check 'another seed gives other draws' test "$(emd-bemd --seed 2 losses.tsv | rows)" != "$(rows co2.tsv)"
same_on_any_threads emd-loss emd-loss --draw --synthetic-count 100000 "$examples/co2.csv"
awk 'BEGIN { srand(1); print "m"; for (i = 0; i < 300000; i++) printf "%.12g\n", 3 - log(1 - rand()) * (i % 50 ? 0.01 : -9) }' >many.txt
equal 'many losses come out as sort(1) orders them' \
    "$(emd-ppf -j 3 many.txt many.txt | awk '$2 == "observed" { print $4 }' | sed '1d; $d' | cksum)" \
    "$(sed 1d many.txt | LC_ALL=C sort -g | cksum)"
same_on_any_threads 'many losses' emd-ppf --res 6 many.txt many.txt
same_on_any_threads emd-bemd emd-bemd -c 0.1,1 losses.tsv
same_on_any_threads 'emd-bemd --print samples' emd-bemd --print samples losses.tsv
check 'a change of verdict is pointed out' grep -q 'Model line changes from rejected at c = 0.001 to kept at c = 0.25' \
    <<<"$(emd-bemd -c 0.25,0.001 --models line,cubic losses.tsv)"

awk 'BEGIN { print "a,b,c,d"; for (i = 0; i < 1000; i++) print (i < 100) "," (i < 105) "," (i < 300) ",0.3" }' >errors.csv
emd-bemd errors.csv errors.csv >errors.tsv
equal '0/1 losses need a real gap for a rejection' "$(cell verdict <errors.tsv | xargs)" 'kept undecided rejected rejected'
equal 'a constant loss is its own risk' "$(cell R_mean model=d <errors.tsv) $(cell R_sd model=d <errors.tsv)" '0.3 0'
printf 'a,b\n2,2\n2,2\n' >tied.csv
equal 'a tie counts one half' "$(emd-bemd --print pairs tied.csv tied.csv | cell bemd | xargs)" '0.5 0.5'
awk 'BEGIN { print "observed,zero"; for (i = 1; i < 500; i++) print sin(i * 3.14159265 / 500) / (cos(i * 3.14159265 / 500) + 0.003) ",0" }' >cauchy.csv
check 'losses without a mean get a warning' grep -q 'robust loss' <<<"$(emd-loss cauchy.csv | emd-bemd 2>&1)"
check 'a robust loss gets none' test -z "$(emd-loss --loss cauchy cauchy.csv | emd-bemd 2>&1 >/dev/null)"

# Residuals 1 and -3. The losses are worked by hand.
printf 'observed,m,s\n1,0,1\n-1,2,3\n' >two.csv
first_loss() { emd-loss --models m "$@" two.csv | cell loss source=observed | sed -n 1p; }
near 'the Gaussian loss' "$(first_loss)" 1.823657489 1e-9
near 'the Laplace loss' "$(first_loss --loss laplace)" 1.886294361 1e-9
near 'the Cauchy loss' "$(first_loss --loss cauchy)" 1.981718103 1e-9
near 'the Student loss at a given scale' "$(first_loss --loss student --df 2 --scale 1)" 1.647918433 1e-9
near 'a column of scales' "$(first_loss --scale-column s)" 1.418938533 1e-9
equal 'the squared error' "$(emd-loss --models m --loss squared two.csv | cell loss source=observed | xargs)" '1 9'
near 'synthetic losses are exact quantiles' \
    "$(emd-loss --models m --loss absolute --synthetic-count 3 two.csv | cell loss source=synthetic | sed -n 2p)" 1.386294361 1e-9
printf 'm\n2\n2\n-3\n7\n' >own.csv
equal "a model's own synthetic observations" \
    "$(emd-loss --models m --loss squared --synthetic own.csv two.csv | cell loss source=synthetic | xargs)" '4 0 9 25'
refuses 'a part of a replicate' 1 'not whole replicates' emd-loss --models m --synthetic <(sed '$d' own.csv) \
    <(emd-fit -y observed -m 'm = a + b*s' --in-sample <<<$'observed,s\n1,1\n2,2\n3,3.1\n4,4')
refuses 'an exact prediction' 1 'model "m": the prediction is exact' emd-loss <<<$'observed,m\n1,1\n2,2'

table() { printf '%s\n' 'model source loss' "$@"; }
refuses 'predictions in place of losses' 1 'pipe predictions through emd-loss' emd-bemd "$examples/co2.csv"
refuses 'no observations' 1 'name the observations with -y' emd-loss <<<$'y,m\n1,2\n3,5'
refuses 'one loss' 1 'stdin:2: model "a", observed: at least two losses' emd-ppf < <(table 'a observed 1' 'a synthetic '{1,2})
refuses 'no synthetic set' 1 'stdin:2: model "a" has no synthetic losses' emd-bemd < <(table 'a observed '{1,2})
refuses 'an unknown source' 1 'stdin:3: column "source": "fake" is not' emd-ppf < <(table 'a '{observed,fake}' 1')
refuses 'unequal counts' 1 'model "a" has 2 observed losses and "b" has 3' emd-bemd \
    < <(table {a,b}' '{observed,synthetic}' '{1,2} 'b observed 3')
refuses 'pooled experiments' 1 'stdin:3: column "experiment"' emd-ppf <<<$'experiment model source loss\n1 a observed 1\n2 a observed 2'
refuses 'a table cut short' 1 'cut short' emd-bemd < <(sed '$d' quantiles.tsv)
refuses 'a grid without its record' 1 'needs the "# set" record' emd-bemd < <(emd-ppf --res 3 losses.tsv | rows)
refuses 'thinned quantiles' 1 'phi does not rise evenly' emd-bemd < <(sed 100d quantiles.tsv)
refuses 'c of 0' 2 '-c: 0 is not above 0' emd-bemd -c 1,0 losses.tsv
refuses 'too fine a resolution' 2 'limit is 20' emd-bemd --res 21 losses.tsv
refuses 'too many paths' 2 'limit' emd-bemd --paths 1e12 losses.tsv
refuses 'an unknown option' 2 '--nonsense is not an option' emd-bemd --nonsense

# Medians of 64 realisations, from an independent implementation.
for seed in {1..16}; do
    emd-sim pyloric --seed "$seed" | emd-loss | emd-bemd --paths 1024 --print pairs
done >study.tsv
for entry in LP2,LP3,0.32 LP2,LP4,0.81 LP2,LP5,0.76 LP3,LP4,0.90 LP3,LP5,0.88 LP4,LP5,0.43; do
    IFS=, read -r a b expected <<<"$entry"
    near "the study's median B($a, $b)" \
        "$(cell bemd a="$a" b="$b" <study.tsv | sort -g | awk 'NR == 8 || NR == 9 { m += $1 / 2 } END { print m }')" "$expected" 0.12
done
