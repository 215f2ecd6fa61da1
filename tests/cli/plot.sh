# Figures: every kind of table is drawn, with the table's numbers, and text stays text.
source "$EMD_SOURCE/tests/cli/lib.sh"
circuit=(emd-sim circuit "$EMD_SOURCE/share/circuits/triphasic.circuit" --duration 6000)
emd-loss --synthetic-count 500 "$examples/co2.csv" >losses.tsv
emd-sim blackbody -L 200 >spectrum.tsv
laws=(-y radiance --model planck --model rayleigh-jeans spectrum.tsv)

emd-sim pyloric -L 500 --driver >traces.tsv
for table in spikes bursts wiring; do "${circuit[@]}" --print $table >$table.tsv; done
"${circuit[@]}" --print bursts --sweep <(printf 'LP.Na\n100\n120\n') >sweep.tsv
emd-ppf losses.tsv >quantiles.tsv
for table in summary pairs samples paths; do emd-bemd --paths 40 --print $table losses.tsv >$table.tsv; done
emd-bemd -c 0.01,0.1,1 --paths 256 --print pairs losses.tsv >several.tsv
for table in predictions parameters; do emd-fit --print $table "${laws[@]}" >$table.tsv; done
emd-criteria --live 64 "${laws[@]}" >criteria.tsv 2>/dev/null
for table in values ratios pointwise posterior; do emd-criteria --live 64 --print $table "${laws[@]}" >$table.tsv 2>/dev/null; done
emd-calibrate blackbody -n 64 -c 0.25,1 --test-length 512 >calibration.tsv
for table in bins verdicts; do emd-calplot --print $table calibration.tsv >$table.tsv; done

draws() {
    emd-plot "$1" -o figure.svg && grep -q '</svg>' figure.svg && emd-plot "$1" >figure.txt && grep -q '[a-zA-Z]' figure.txt
}
for table in *.tsv; do check "${table%.tsv} is drawn" draws "$table"; done
emd-plot summary.tsv -o figure.pdf && emd-plot summary.tsv --size 400x300px -o figure.png
equal 'the type follows the extension' "$(head -c 4 figure.pdf) $(head -c 4 figure.png | tail -c 3)" '%PDF PNG'
equal 'a size is kept' "$(od -An -tu1 -j 18 -N 6 figure.png | xargs)" '1 144 0 0 1 44'

# plotted SCRIPT: the points that gnuplot itself draws from a script, as "x y".
plotted() {
    sed 's/^set multiplot/set table "points"/; /^unset multiplot/d; s/set format [xy] [^;'"'"']*//; s/^set format .*/set format "%.12g"/' "$1" |
        gnuplot -d -e 'type = "svg"' /dev/stdin >/dev/null 2>&1
    awk '$NF == "i" { print $1, $2 }' points
}
# shows NAME SCRIPT <POINTS: each of these is among the points drawn.
shows() {
    equal "$1" "$(awk 'NR == FNR { drawn[sprintf("%.6g %.6g", $1, $2)]; next }
        { missing += !(sprintf("%.6g %.6g", $1, $2) in drawn) } END { print (FNR > 1 && NR > FNR), missing }' <(plotted "$2") -)" '1 0'
}
emd-plot --script traces.tsv >script.gp
shows "the traces are the table's" script.gp < <(rows traces.tsv | awk 'NR > 1 { for (i = 2; i <= NF; i++) print $1, $i }')
emd-plot --script predictions.tsv >script.gp
shows 'so are data and fits' script.gp < <(rows predictions.tsv | awk 'NR > 1 { print $1, $2; print $1, $4 }')
emd-plot --script quantiles.tsv >script.gp
shows 'and quantiles' script.gp < <(awk '$1 == "line" && $3 < 0.95 { print $3, $4 }' quantiles.tsv)
emd-plot --script several.tsv >script.gp
shows 'and B against c' script.gp < <(rows several.tsv | awk 'NR > 1 { print $1, $4 }')
emd-plot --script pointwise.tsv >script.gp
shows 'and Pareto k' script.gp < <(paste <(cell observation <pointwise.tsv) <(cell pareto_k <pointwise.tsv))
emd-calplot --script calibration.tsv 2>/dev/null | sed 's/set format [xy] .*//' >script.gp
shows 'and calibration curves' script.gp < <(paste <(cell bemd <bins.tsv) <(cell bconf <bins.tsv))
texts() { sed -n 's/.*<text>\(<tspan[^>]*>\)\?\([^<]*\)<.*/\2/p' "$1"; }
emd-plot pairs.tsv -o figure.svg
equal 'and the matrix' "$(texts figure.svg | grep '^[01]\.')" "$(cell bemd <pairs.tsv | awk '{ printf "%.2f\n", $1 }')"
emd-plot --as matrix summary.tsv -o other.svg
check 'which the summary gives too' cmp figure.svg other.svg

awk 'BEGIN { print "t v"; for (i = 0; i < 200000; i++) print i, i == 123457 ? 50 : i == 7 ? -9 : i % 2 }' | emd-plot --as traces --script >script.gp
check 'a long trace is thinned' test "$(wc -l <script.gp)" -lt 8000
shows 'and keeps its spikes' script.gp <<<$'123457 50\n7 -9'
near 'one outlier does not flatten an axis' \
    "$(awk 'BEGIN { print "x y"; for (i = 0; i < 99; i++) print i, i == 50 ? 1e6 : i % 10 }' | emd-plot --script | sed -n 's/^y_high\[1\] = //p')" 9.5 0.5

unescape() { sed "s/&lt;/</g; s/&gt;/>/g; s/&quot;/\"/g; s/&apos;/'/g; s/&amp;/\\&/g"; }
names=('a"b'"''c" '`touch ran`' '$(touch ran)' '100%d_%s^2' 'é\n{/b}@x' '<x>&1')
for name in "${names[@]}"; do
    for table in summary pairs samples paths quantiles; do
        emd-plot --rename "line=$name" --title "$name!" <(awk -v name="${name//\\/\\\\}" 'BEGIN { FS = OFS = "\t" } { for (i = 1; i <= NF; i++) if ($i == "line") $i = name } 1' $table.tsv) -o figure.svg
        texts figure.svg | unescape | grep -cF -- "$name"
    done >counts
    equal "the name $name stays text" "$(awk '$1 >= 2' counts | wc -l)" 5
done
rows calibration.tsv | cut -f 1-4 >'<touch ran'
emd-calplot '<touch ran' -o '|touch ran.svg' >/dev/null
check 'file names stay text' grep -qF '&lt;touch ran' '|touch ran.svg'
check 'and nothing was run' test ! -e ran -a ! -e ran.svg
printf 'x,caf\xe9\n1,2\n' | emd-plot -o figure.svg
check 'bytes that are not UTF-8 leave a valid file' iconv -f UTF-8 -t UTF-8 figure.svg -o /dev/null

mkdir mine
sed 's/0x0072b2/0x123456/' "$EMD_SOURCE/share/gnuplot/style.gp" >mine/style.gp
check 'an edited script is used' grep -q 'rgb( 18,  52,  86)' <<<"$(emd-plot --scripts mine --type svg samples.tsv)"
echo earlier >figure.png
echo 'plot nonsense(x)' >mine/curves.gp
refuses 'a gnuplot that fails' 1 'undefined function: nonsense' emd-plot --scripts mine samples.tsv -o figure.png
refuses 'a missing gnuplot' 1 'figures need gnuplot' env PATH=/nowhere "$(command -v emd-plot)" samples.tsv -o figure.png
equal 'leave the earlier file' "$(cat figure.png)" earlier
refuses 'an unknown extension' 2 'end the name with .pdf' emd-plot samples.tsv -o figure.jpg
refuses 'a table of words' 1 'no columns of numbers' emd-plot <<<$'a,b\nx,y\nz,w'
