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

# named TABLE TEXT...: the figure holds each of these texts, and in the terminal the first of them.
named() {
    local text missing=''
    emd-plot "$1.tsv" -o "$1.svg" || missing+=' the figure'
    for text in "${@:2}"; do grep -qF -- "$text" <(texts "$1.svg") || missing+=" $text"; done
    grep -qF -- "$2" <(emd-plot "$1.tsv") || missing+=" $2 in the terminal"
    equal "$1 is labelled" "missing:$missing" missing:
}
fits=(seasonal line parabola cubic)
named spectrum Wavelength Radiance '(µm)'
named traces LP5 AB LP2 LP3 LP4 observed '50 ms' '50 mV' 'from 3000 ms'
named spikes PY AB LP 'Time (ms)'
named bursts PY AB LP bursting 'Phase (cycles)'
named wiring PY AB LP glutamate acetylcholine '100 nS'
named sweep PY AB LP 'Burst period (ms)' 'Row of the sweep'
for table in losses quantiles; do named $table "${fits[@]}" observed synthetic discrepancy Loss 'Cumulative probability'; done
named paths "${fits[@]}" observed synthetic 'c = 1/4'
named summary "${fits[@]}" kept 'rejected by seasonal' 'c = 1/4' Risk
named samples "${fits[@]}" 'mean loss' Density 'Risk R'
named pairs "${fits[@]}"
named several "${fits[@]}" 'Sensitivity c'
named predictions planck rayleigh-jeans data Wavelength Radiance
named parameters planck rayleigh-jeans sigma 'estimate ± standard error'
named posterior planck rayleigh-jeans sigma 'posterior mean ± standard deviation'
for table in criteria values ratios; do named $table planck rayleigh-jeans aic bic log_evidence elpd_loo; done
named pointwise planck rayleigh-jeans 'Pareto k'
named calibration 'black body' 'c = 1/4' 'c = 1' overconfident
named bins 'black body'
named verdicts 'black body' 'Sensitivity c'

# counts TABLE: how many points each of its curves has. Leaves the script in script.gp.
counts() {
    emd-plot --script "$1.tsv" >script.gp
    curves script.gp | cut -d ' ' -f 3 | uniq -c | awk '{ print $1 }' | xargs
}
equal 'a spectrum is one set of points' "$(counts spectrum)" 200
shows "at the table's values" script.gp < <(columns spectrum.tsv lambda_um radiance)
equal 'a raster has a tick for each spike' "$(counts spikes)" "$(cell t <spikes.tsv | grep -c .)"
shows "at its time, in its cell's row" script.gp < <(columns spikes.tsv t cell | sed 's/AB/0.65/; s/LP/1.65/; s/PY/2.65/')
equal 'bursts have a bar and a dot for each cell' "$(counts bursts)" '3 3'
shows 'at its phase' script.gp < <(cell phase <bursts.tsv | awk '{ print $1, NR }')
emd-plot --script sweep.tsv >script.gp
shows 'a sweep has the period of each row and cell' script.gp < <(columns sweep.tsv row period)
equal 'a summary has a bar, whiskers and a dot for each model' "$(counts summary)" '4 4 4'
shows 'from the 5% of R, from one error below the risk, and at the risk' script.gp < <(columns summary.tsv R_q05 risk se |
    awk '{ printf "%s %d\n%.12g %d\n%s %d\n", $1, NR, $2 - $3, NR, $2, NR }')
equal 'parameters have an interval, whiskers and a dot for each model' "$(counts parameters)" '2 2 2 2 2 2'
shows 'at their estimates' script.gp < <(for name in T sigma; do cell value parameter=$name <parameters.tsv; done | awk '{ print $1, NR }')
emd-plot --script paths.tsv >script.gp
shows 'every path is drawn' script.gp < <(columns paths.tsv phi q | awk '$1 == 0.5')

# A density is drawn twice, filled and outlined. Its area and mean come from the trapezoid rule.
emd-bemd --paths 2000 --print samples losses.tsv >many.tsv
emd-plot --script many.tsv >script.gp
curves script.gp | awk '$3 == curve { step = ($1 - x) * ($2 + y) / 2; area[curve] += step; moment[curve] += step * ($1 + x) / 2 }
    { x = $1; y = $2; curve = $3 }
    END { for (c = 1; c <= curve; c++) if (area[c] > 0) print area[c], moment[c] / area[c] }' | uniq >densities
equal 'each model has a density of area 1' "$(awk '{ printf "%.1f\n", $1 }' densities | xargs)" '1.0 1.0 1.0 1.0'
near 'centred on its samples' "$(awk 'END { print $2 }' densities)" "$(cell R model=seasonal <many.tsv | awk '{ sum += $1 } END { print sum / NR }')" 0.005
shows 'beside a line at its risk' script.gp < <(cell risk <summary.tsv | awk '{ print $1, 0 }')

# On the page, y runs downwards. Each mark is given as a share of the way from the first to the last.
printf 'x y\n0 10\n1 15\n3 11\n4 20\n' | emd-plot -o figure.svg
equal 'points lie on the page where their values put them' "$(sed -n "s/.*#gpPt.*translate(\([0-9.]*\),\([0-9.]*\)).*/\1 \2/p" figure.svg |
    awk '{ x[NR] = $1; y[NR] = $2 } END { if (x[NR] > x[1] && y[NR] < y[1])
        for (i = 1; i <= NR; i++) printf "%.2f %.2f\n", (x[i] - x[1]) / (x[NR] - x[1]), (y[1] - y[i]) / (y[1] - y[NR]) }' | xargs)" \
    '0.00 0.00 0.25 0.50 0.75 0.10 1.00 1.00'

emd-plot summary.tsv -o figure.pdf && emd-plot summary.tsv --size 400x300px -o figure.png
equal 'the type follows the extension' "$(head -c 4 figure.pdf) $(head -c 4 figure.png | tail -c 3)" '%PDF PNG'
equal 'a size is kept' "$(od -An -tu1 -j 18 -N 6 figure.png | xargs)" '1 144 0 0 1 44'

equal 'each trace has all its readings' "$(counts traces)" '500 500 500 500 500 500'
shows "the traces are the table's" script.gp < <(rows traces.tsv | awk 'NR > 1 { for (i = 2; i <= NF; i++) print $1, $i }')
equal 'so have the data, two fits, and their residuals about a line at 0' "$(counts predictions)" '200 200 200 200 2 200 2'
shows "which are the table's" script.gp < <(for curve in radiance planck rayleigh-jeans; do columns predictions.tsv lambda_um $curve; done)
emd-plot --script quantiles.tsv >script.gp
shows 'and quantiles' script.gp < <(awk '$1 == "line" && $3 < 0.95 { print $3, $4 }' quantiles.tsv)
emd-plot --script several.tsv >script.gp
shows 'and B against c' script.gp < <(rows several.tsv | awk 'NR > 1 { print $1, $4 }')
emd-plot --script pointwise.tsv >script.gp
shows 'and Pareto k' script.gp < <(paste <(cell observation <pointwise.tsv) <(cell pareto_k <pointwise.tsv))
emd-calplot --script calibration.tsv 2>/dev/null | sed 's/set format [xy] .*//' >script.gp
shows 'and calibration curves' script.gp < <(paste <(cell bemd <bins.tsv) <(cell bconf <bins.tsv))
emd-plot pairs.tsv -o figure.svg
equal 'and the matrix' "$(texts figure.svg | grep '^[01]\.')" "$(cell bemd <pairs.tsv | awk '{ printf "%.2f\n", $1 }')"
emd-plot --as matrix summary.tsv -o other.svg
check 'which the summary gives too' cmp figure.svg other.svg

awk 'BEGIN { print "t v"; for (i = 0; i < 200000; i++) print i, i == 123457 ? 50 : i == 7 ? -9 : i % 2 }' | emd-plot --as traces --script >script.gp
check 'a long trace is thinned' test "$(wc -l <script.gp)" -lt 8000
shows 'and keeps its spikes' script.gp <<<$'123457 50\n7 -9'
near 'one outlier does not flatten an axis' \
    "$(awk 'BEGIN { print "x y"; for (i = 0; i < 99; i++) print i, i == 50 ? 1e6 : i % 10 }' | emd-plot --script | sed -n 's/^y_high\[1\] = //p')" 9.5 0.5

# table HEADER COUNT CELLS: rows of awk expressions in i, from 0.
table() { awk "BEGIN { OFMT = \"%.12g\"; print \"$1\"; for (i = 0; i < $2; i++) print $3 }"; }
# setting NAME ARGUMENTS...: a variable of the script, for its first panel.
setting() { emd-plot --script "${@:2}" | sed -n "s/^$1\[1\] = //p"; }
# labels ARGUMENTS...: the figure's texts, on one line.
labels() { emd-plot "$@" -o figure.svg && texts figure.svg | grep . | paste -sd ' '; }

table 'x y' 40000 'i, i * 37 % 101' | emd-plot --script >script.gp
near 'a cloud of points keeps its middle' "$(curves script.gp | awk '{ n += $2 >= 25 && $2 <= 75 } END { print n / NR }')" 0.505 0.01
check 'and is thinned where points coincide' test "$(table 'x y' 40000 'i, i % 2' | emd-plot --script | wc -l)" -lt 5000
for view in lines points; do
    table 'x y' 100000 'i + 1, i % 7' | emd-plot --as $view --log x --script >script.gp
    shows "$view keep the first decades of a logarithmic axis" script.gp < <(table '' 100 'i + 1, i % 7' | sed 1d)
done
near 'a peak that the fit reaches is no outlier' "$(table 'x observed fit' 500 'i, i == 50 ? 100 : i % 2, i == 50 ? 95 : 0.5' | setting y_high)" 105 1e-9
near 'one that it misses is' "$(table 'x observed fit' 500 'i, i == 50 ? 100 : i % 2, 0.5' | setting y_high)" 1.05 1e-9
table 'x observed fit id' 101 'i, i * i, i * i + 1, 1000 + i' >square.txt
equal 'an id is no model' "$(emd-plot --script square.txt | grep '^key_text' | cut -d '"' -f 2 | xargs)" 'data fit'
equal 'unless it is asked for' "$(emd-plot --script --columns id square.txt | grep '^key_text' | cut -d '"' -f 2 | xargs)" 'data id'

for view in fits lines points; do
    near "the window sets the vertical axis of $view" "$(setting y_high --as $view -y observed --to 10 square.txt)" 105 1e-9
done
near 'and of quantiles' "$(table 'model source phi q' 2 '"m observed", i, 8 * i' | setting y_high --to 0.5)" 4.2 1e-9
near 'and of Pareto k' "$(table 'model observation p_waic pareto_k' 9 '"m", i, 0, i' | setting y_high --to 2)" 2.08 1e-9
for table in predictions traces spikes quantiles paths samples summary several pointwise; do
    refuses "an empty window on $table" 2 'leave nothing' emd-plot --from 1e9 $table.tsv
done
refuses 'a window between two points' 2 'leave nothing' emd-plot --from 0.2 --to 0.8 square.txt
refuses 'a logarithmic axis from 0' 2 'must be above 0' emd-plot --from 0 several.tsv
for table in pairs calibration ratios wiring; do
    for option in --x-label --y-label --from --to --columns --abscissa --observed; do
        refuses "$option on $table" 2 "does not apply to this figure of $table.tsv (see $option)" emd-plot $option 1 $table.tsv
    done
done
refuses 'a c of 0 on a logarithmic axis' 1 'needs values above 0' emd-plot < <(table 'c a b bemd' 2 'i, "P Q 0.5"')
refuses '--y-label on a summary' 2 'does not apply to this figure of summary.tsv (see --y-label)' emd-plot --y-label R summary.tsv
refuses '--log x on losses' 2 'logarithmic x axis does not apply' emd-plot --log x losses.tsv
refuses '--log y on samples' 2 'logarithmic y axis does not apply' emd-plot --log y samples.tsv
for table in spikes summary several samples; do
    check "--x-label on $table" grep -q Mine <<<"$(labels --x-label Mine $table.tsv)"
done

equal 'short logarithmic axes have labels' "$(table 'x y' 5 '400 + 10 * i, 20 + i' | labels --log xy --size 10x6)" \
    '20 21 22 23 24 400 410 420 430 440 y x'
equal 'as have those with one power of 10' "$(table 'x y' 2 '2 + 58 * i, 1 + 99 * i' | labels --log xy)" '1 10 100 2 5 10 20 50 y x'
equal 'a low panel has two tics or more' "$(table 'x y' 2 'i, 7 * i - 3.5' | labels --size 5x3)" '-2 0 2 0 0.5 1 y x'
equal 'long tics are whole and apart' "$(table 't y' 100 '1700000000 + 60 * i, i' | labels | grep -o '1[.7][0-9]\{3,\}' | xargs)" \
    '1700000000 1700002000 1700004000 1700006000'
long=model_with_a_rather_long_name
emd-bemd --paths 40 --rename "line=${long}_1" --rename "cubic=${long}_2" losses.tsv >long.tsv
equal 'a figure widens for long names' "$(labels long.tsv | grep -o "${long}_[12]" | sort -u | xargs)" "${long}_1 ${long}_2"
equal 'and a narrow one keeps their ends' "$(labels long.tsv --size 10x5 | grep -o '…[a-z_]*_[12]' | grep -o '.$' | sort -u | xargs)" '1 2'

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

ln -s "$(command -v emd-plot)" linked
check 'the scripts are found through a link' cmp samples.svg <(./linked --type svg samples.tsv)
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
