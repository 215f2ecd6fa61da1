# Tables that release 0.1.0 saved still open, whole and with their values, in every filter that
# reads their kind. The expected values are the tables' own, or are worked out from them by awk.
source "$EMD_SOURCE/tests/cli/lib.sh"
cp "$data"/released/*.tsv .
laws=(--model planck --model rayleigh-jeans)

mean() { awk '{ sum += $1 } END { printf "%.15g", sum / NR }'; }
# agree NAME ACTUAL EXPECTED: two lists of numbers are the same to nine digits.
agree() {
    local round='{ for (i = 1; i <= NF; i++) printf "%.9g ", $i }'
    equal "$1" "$(awk "$round" <<<"$2")" "$(awk "$round" <<<"$3")"
}

emd-fit "${laws[@]}" spectrum.tsv >refitted.tsv
equal 'emd-fit takes a spectrum whole' "$(columns refitted.tsv lambda_um radiance)" "$(columns spectrum.tsv lambda_um radiance)"
near 'and finds the saved temperature' "$(emd-fit "${laws[@]}" --print parameters spectrum.tsv | cell value model=planck parameter=T)" \
    "$(cell value model=planck parameter=T <parameters.tsv)" 1e-3
for table in spectrum predictions; do
    near "emd-criteria finds the saved AIC in $table" \
        "$(emd-criteria -y radiance "${laws[@]}" --only aic --print values $table.tsv | cell value model=planck criterion=aic)" \
        "$(cell value model=planck criterion=aic <values.tsv)" 1e-6
done
near 'emd-fit takes traces whole' "$(emd-fit --model 'level = a' --print parameters traces.tsv | cell value parameter=a)" \
    "$(cell observed <traces.tsv | mean)" 1e-6

emd-loss predictions.tsv >new-losses.tsv
equal 'emd-loss takes the models that emd-fit named' "$(cell model <new-losses.tsv | sort -u | xargs)" 'planck rayleigh-jeans'
agree 'and gives the saved losses' "$(cell loss source=observed <new-losses.tsv)" "$(cell loss source=observed <losses.tsv)"
agree 'emd-loss takes traces whole' "$(emd-loss --loss squared traces.tsv | cell loss source=observed)" \
    "$(for model in LP2 LP3; do columns traces.tsv observed $model; done | awk '{ printf "%.17g\n", ($1 - $2)^2 }')"

emd-ppf losses.tsv >new-quantiles.tsv
agree 'emd-ppf gives the saved quantiles' "$(columns new-quantiles.tsv phi q)" "$(columns quantiles.tsv phi q)"
for table in losses quantiles quantiles-grid; do
    emd-bemd $table.tsv >new-summary.tsv
    agree "emd-bemd finds the saved risks in $table" "$(cell risk <new-summary.tsv)" "$(cell risk <summary.tsv)"
    equal 'and the saved verdict' "$(cell verdict <new-summary.tsv)" "$(cell verdict <summary.tsv)"
    agree "and the saved paths' centres" "$(emd-bemd --res 3 --paths 2 --print paths $table.tsv | cell observed)" "$(cell observed <paths.tsv)"
done
agree 'emd-bemd takes a replayed experiment' "$(emd-bemd replay.tsv | cell risk)" \
    "$(for model in planck rayleigh-jeans; do cell loss model=$model source=observed <replay.tsv | mean && echo; done)"
rows replay.tsv | awk '{ print (NR == 1 ? "experiment" : 1) "\t" $0 }' >numbered.tsv
equal 'and emd-calibrate finds its better model' "$(emd-calibrate -c 1 numbered.tsv | cell bconf)" \
    "$(awk '$2 == "test" { sum[$1] += $3 } END { print (sum["planck"] < sum["rayleigh-jeans"]) }' replay.tsv)"

for table in bins experiments; do
    emd-calplot --bin-size 8 --print $table calibration.tsv >new-$table.tsv
    agree "emd-calplot gives the saved $table" "$(columns new-$table.tsv c bin bemd bconf)" "$(columns $table.tsv c bin bemd bconf)"
done

# plots TABLE <POINTS: emd-plot draws each of these points.
plots() {
    emd-plot --script "$1.tsv" >script.gp
    shows "emd-plot draws the values of $1" script.gp
}
# numbered: each line, followed by its number, which is its row in the figure.
numbered() { awk '{ print $1, NR }'; }

# The first reading lies far above the others, and is marked at the edge.
plots spectrum < <(columns spectrum.tsv lambda_um radiance | sed 1d)
plots traces < <(for trace in observed LP2 LP3; do columns traces.tsv t $trace; done)
plots predictions < <(for curve in radiance planck rayleigh-jeans; do columns predictions.tsv lambda_um $curve; done)
for table in losses quantiles; do plots $table < <(columns quantiles.tsv phi q | awk '$1 < 0.9'); done
plots quantiles-grid < <(columns quantiles-grid.tsv phi q | awk '$1 < 0.9')
plots paths < <(columns paths.tsv phi q | awk '$1 < 0.9')
plots summary < <(cell risk <summary.tsv | numbered)
plots samples < <(cell risk <summary.tsv | awk '{ print $1, 0 }')
plots pairs < <(columns pairs.tsv c bemd)
plots parameters < <(for name in T sigma; do cell value parameter=$name <parameters.tsv; done | numbered)
plots posterior < <(for name in T sigma; do cell mean parameter=$name <posterior.tsv; done | numbered)
for table in values criteria; do
    plots $table < <(for name in loglik aic aicc bic log_evidence; do cell value criterion=$name <values.tsv; done | numbered)
done
plots pointwise < <(columns pointwise.tsv observation pareto_k)
plots bins < <(columns bins.tsv bemd bconf)
plots verdicts < <(columns verdicts.tsv c shortfall)
for table in calibration experiments; do
    plots $table < <(for half in head tail; do
        columns experiments.tsv bemd bconf | $half -n 16 | awk '{ x += $1; y += $2 } END { printf "%.12g %.12g\n", x / 16, y / 16 }'
    done)
done
plots spikes < <(columns spikes.tsv t cell | sed 's/AB/0.65/; s/LP/1.65/; s/PY/2.65/')
plots bursts < <(cell phase <bursts.tsv | numbered)
equal 'emd-plot prints the ratios' "$(emd-plot --type svg ratios.tsv | texts - | grep '^[0-9]')" \
    "$(cell log10_ratio <ratios.tsv | awk '{ printf "%.3g\n", $1 }')"
equal 'and the strengths of a wiring' "$(emd-plot --type svg wiring.tsv | texts - | sed -n 's/ nS$//p' | sort -nu | xargs)" '1 3 10 100'
