# emd-compare's report, as PDF and as HTML.
source "$EMD_SOURCE/tests/cli/lib.sh"

# words REPORT: its text on one line.
words() {
    case $1 in
    *.pdf) pdftotext -layout "$1" - ;;
    *) sed 's/<[^>]*>/ /g; s/&lt;/</g; s/&gt;/>/g; s/&amp;/\&/g' "$1" ;;
    esac | tr -s ' \n\f\t' ' '
}

# holds REPORT TEXT...: each of these is in it.
holds() {
    local text missing='' all
    all=$(words "$1")
    for text in "${@:2}"; do [[ $all == *"$text"* ]] || missing+=" $text"; done
    equal "$1 holds what it should" "missing:$missing" missing:
}

# R's nls gives Vm = 208.63 for treated cells, and confint 196.39 to 221.51.
enzyme=(emd-compare "$data/fit/puromycin.csv" -y rate -n 64 -m 'mm = Vm[state]*conc/(K + conc)' -m 'line = a + b*conc')
for type in pdf html; do
    "${enzyme[@]}" -o enzyme.$type >findings.txt
    holds enzyme.$type 'Comparison of models: puromycin.csv' 'ruled out' 'state = treated' 'confidence band' \
        'Quantile residuals' 'Risk R' 'Figure 4. Calibration' 'Vm[treated] 208.63 5.804 196.39 221.51' \
        Methods 'René and Longtin'
done
equal 'the findings are printed too' "$(cat findings.txt)" "$("${enzyme[@]}")"
equal 'the HTML holds its four figures' "$(grep -c '^<svg' enzyme.html)" 4
check 'and needs no other file' test "$(grep -cE '<(script|link|img)|href=.[^#]' enzyme.html)" = 0

quick=(emd-compare --no-calibration)
"${quick[@]}" "$examples/rivers.csv" -m 'g = mu; loss = gamma' -m 'l = mu; loss = lognormal' -o sample.html >/dev/null
holds sample.html 'the fitted distributions' Density
"${quick[@]}" "$examples/menarche.csv" -y Menarche --loss binomial --trials Total -m 'p = normcdf(a + b*Age)' -o shares.html >/dev/null
holds shares.html 'Menarche, as a share' 'confidence band'

# shellcheck disable=SC2016 # nothing here is to be expanded
name='<b>`touch run`&_{é}$x@'
sed "1s/cubic/${name//&/\\&}/" "$examples/co2.csv" >names.csv
for type in pdf html; do
    "${quick[@]}" names.csv --print verdict -o names.$type >verdict.tsv 2>/dev/null
    holds names.$type "$name" 'observations against the predictions'
done
check 'a name is no markup and no command' test ! -e run -a "$(grep -c '<b>' names.html)" = 0
equal 'a verdict can go with a report' "$(cell verdict model=seasonal <verdict.tsv)" kept

refuses 'a report as a picture' 2 '.pdf or .html' "${quick[@]}" names.csv -o report.png
cp names.html before.html
refuses 'a report without gnuplot' 1 'need gnuplot' env PATH=/nowhere "$(command -v emd-compare)" --no-calibration names.csv -o names.html
check 'leaves the earlier one' cmp names.html before.html
