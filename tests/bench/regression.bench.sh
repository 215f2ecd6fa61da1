# shellcheck shell=bash disable=SC2154
# emd-fit on counts, beside statsmodels. The negative binomial counts have a rate that is gamma with
# shape 2. A count is the number of uniform draws whose product stays above exp(-rate).
for law in poisson negbin; do
    awk -v law=$law 'BEGIN { srand(1); print "x1,x2,x3,x4,few,many,y"
        for (i = 0; i < 1e6; i++) {
            for (j = 1; j <= 4; j++) x[j] = 2 * rand() - 1
            level = int(100 * rand())
            rate = exp(1 + 0.5 * x[1] - 0.3 * x[2] + 0.2 * x[3] + 0.1 * x[4])
            if (law == "negbin") rate *= -log((1 - rand()) * (1 - rand())) / 2
            y = 0
            for (product = rand(); product > exp(-rate); product *= rand()) y++
            printf "%.6f,%.6f,%.6f,%.6f,g%d,g%d,%d\n", x[1], x[2], x[3], x[4], level % 5, level, y
        }
    }' >levels.csv
    cut -d , -f 1-4,7 levels.csv >counts.csv
    fit="emd-fit -y y --loss $law --print parameters 2>/dev/null"
    slopes='b*x1 + c*x2 + d*x3 + e*x4'
    process "emd-fit, $law, 10^6 rows, 5 parameters" "$fit --model 'm = exp(a + $slopes)' counts.csv"
    ours=$wall
    figure '  its memory' "$(calc "$peak / 40")" 'times the five columns'
    if python_has statsmodels; then
        measure "$EMD_BENCH_PYTHON $bench/regression-peer.py $law counts.csv"
        figure "  statsmodels: $wall s" "$(calc "$wall / $ours")" 'times as long'
    fi
    process '  with a factor of 5 levels' "$fit --model 'm = exp(a[few] + $slopes)' levels.csv"
    few=$wall
    process '  with a factor of 100 levels' "$fit --model 'm = exp(a[many] + $slopes)' levels.csv"
    figure '  100 levels take' "$(calc "$wall / $few")" 'times as long as 5'
done
