# emd-compare. Its numbers are checked against the other filters, whose own tests have outside
# references, and its words against data that were made to call for them.
source "$EMD_SOURCE/tests/cli/lib.sh"

# says NAME FILE WORDS: the text has those words, wherever its lines break.
says() {
    local text
    text=$(tr -s ' \n' ' ' <"$2")
    [[ $text == *"$3"* ]] || printf '# got: %s\n' "$text"
    check "$1" grep -qF -- "$3" <<<"$text"
}

# as_pipeline NAME OPTION...: the printed pipeline ends in the summary that emd-compare gives.
as_pipeline() {
    emd-compare "${@:2}" --print pipeline >pipeline.sh 2>/dev/null
    sh pipeline.sh >pipeline.out 2>pipeline.err || cat pipeline.sh pipeline.err
    equal "$1 equals its pipeline" "$(emd-compare "${@:2}" --print verdict 2>/dev/null | rows)" \
        "$(sed -n '/^# emd-table 1 summary/,$p' pipeline.out | rows)"
}

enzyme=("$examples/puromycin.csv" -y rate -m 'mm = Vm*conc/(K + conc)' -m 'line = a + b*conc')
as_pipeline 'a run with known variation' "${enzyme[@]}" -c calibrated --vary 'noise=loguniform(0.5,2)' -n 8 --seed 7
as_pipeline 'a varying scale' "${enzyme[@]}" --scale 'sigma*conc^0.1' --start 'mm:K=0.1,Vm=200' --no-calibration -c 2^-4
as_pipeline 'a law of counts' "$examples/warpbreaks.csv" -y breaks --loss negbin --independent --no-calibration \
    -m 'by_tension = exp(a[tension])' -m 'by_wool = exp(a + b*(wool == "B"))'
as_pipeline 'a comparison by groups' "$examples/warpbreaks.csv" -y breaks --group tension --no-calibration \
    -m 'flat = a' -m 'by_wool = a[wool]'
as_pipeline 'a comparison of two outputs' "$examples/pelts.csv" -y hare,lynx --loss lognormal --no-calibration \
    -m 'flat = a, b' -m 'trend = a*exp(r*(year - 1910)), b*exp(r*(year - 1910))'
as_pipeline 'a table of predictions' "$examples/co2.csv" --models line,cubic --loss student --df 5 --no-calibration

awkward="-it's \$(touch run) \`touch run\`.csv"
# shellcheck disable=SC2016 # the name holds a dollar sign
sed '1s/.*/conc,"the rate; it'\''s $HOME"/' "$examples/puromycin.csv" >"./$awkward"
as_pipeline 'a file with awkward names' "./$awkward" -y "the rate; it's \$HOME" --no-calibration \
    -m 'mm = Vm*conc/(K + conc)' -m 'line = a + b*conc'
check 'and the pipeline runs none of them' test ! -e run

emd-compare "${enzyme[@]}" -n 8 >findings
says 'a poor model is ruled out' findings 'The data rule out "line" in favour of "mm". Only "mm" is left.'
says 'few experiments show no c to be safe' findings 'no c was shown to be safe'
says 'the best beats a constant' findings '"mm" beats a constant'
equal 'the text fits 80 columns' "$(awk 'length > 80 && !/puromycin/' findings | wc -l)" 0
near 'dAIC is that of emd-criteria' "$(awk '$1 == "line" && NF > 7 { print $6 }' findings)" \
    "$(emd-criteria "${enzyme[@]}" --only aic --print values | cell value criterion=aic | xargs | awk '{ print $2 - $1 }')" 0.05
same_on_any_threads emd-compare emd-compare "${enzyme[@]}" -n 8

# The paper's black body: both laws are kept in the far infrared, where AIC is sure.
emd-sim blackbody | emd-compare -m planck -m rayleigh-jeans -n 8 >findings
says 'both laws of radiation are kept' findings 'The data rule out no model.'
says 'though AIC dismisses one' findings 'dismiss "rayleigh-jeans"'
equal 'visible light rejects Rayleigh and Jeans' "$(emd-sim blackbody -L 512 --window 0.2,3 -s 8 --bias 0 |
    emd-compare -m planck -m rayleigh-jeans -n 8 --print verdict | cell verdict | xargs)" 'kept rejected'

emd-compare "${enzyme[@]}" -m 'twice = a*b*conc' --no-calibration >findings 2>errors
equal 'a model that cannot be fitted gives status 1' $? 1
says 'and is named' findings '"twice" is left out'
says 'also on standard error' errors 'left out: model "twice"'
says 'while the others are compared' findings 'The data rule out "line"'
as_pipeline 'what is left' "${enzyme[@]}" -m 'twice = a*b*conc' --start twice:a=1 --no-calibration
refuses 'no model that can be fitted' 1 'model "twice"' emd-compare "$examples/puromycin.csv" -y rate -m 'twice = a*b*conc'

emd-compare "$examples/puromycin.csv" -y rate -m 'mm = Vm*conc/(K + conc)' >findings
says 'one model has no rival' findings '"mm" has no rival'

# Model a is exact but for the noise. Model b errs on row 17 alone, and c on rows 41 to 50.
awk 'BEGIN { print "observed,a,b,c,wild"
    for (i = 1; i <= 60; i++) print i + sin(i * i) "," i "," i + 3 * (i == 17) "," i + 1.5 * (i > 40 && i <= 50) "," (-i) }' >made.csv
emd-compare made.csv --models a,b --scale 1 --no-calibration >findings 2>/dev/null
says 'one row that drives a lead is named' findings 'owes all of its lead to row 17'
emd-compare made.csv --models a,c --scale 1 --no-calibration >findings 2>/dev/null
says 'and so is a stretch' findings ' of its lead to rows 4'
emd-compare made.csv --models wild >findings 2>/dev/null
says 'a model that is worse than a constant' findings 'No model beats a constant'

printf 'mm = Vm*conc/(K + conc) # Michaelis and Menten\n\nline = a\n  + b*conc\n' >rates.model
emd-compare "$examples/puromycin.csv" -y rate -m @rates.model --no-calibration --print methods >paragraph
says 'the methods give the formulas of a file' paragraph '"mm = Vm*conc/(K + conc)" (gaussian loss) and "line = a + b*conc"'
says 'and the citation' paragraph 'doi:10.1038/s41467-025-64658-7'
emd-fit "$examples/puromycin.csv" -y rate -m @rates.model | emd-loss | grep '^# stage' >records
says 'so do the records of a table' records 'model=mm = Vm*conc/(K + conc),line = a + b*conc'

refuses 'a c that is no number' 2 'neither a number' emd-compare "${enzyme[@]}" -c best
refuses 'a start without models' 2 '--start needs --model' emd-compare made.csv --start a=1
refuses 'columns beside models' 2 'does not go with --model' emd-compare "${enzyme[@]}" --models a
refuses 'a calibrated c without experiments' 2 'does not go with' emd-compare made.csv -c calibrated --no-calibration
