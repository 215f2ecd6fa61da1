# shellcheck shell=bash disable=SC2154
# emd-fit, and emd-criteria on data and models, beside dynesty.
emd-sim blackbody -L 100 >small.tsv
emd-sim blackbody >spectrum.tsv
emd-sim blackbody -L 10000000 >large.tsv
laws='--model planck --model rayleigh-jeans'
process 'emd-fit, two laws, 4096 rows' "emd-fit $laws spectrum.tsv"
process 'emd-fit, two laws, 10^7 rows' "emd-fit $laws large.tsv"
process 'emd-fit, Student noise, 10^7 rows, parameters' "emd-fit $laws --loss student --print parameters large.tsv"
awk 'BEGIN { srand(1); print "\"\",\"site\",\"x\",\"other\",\"observed\""
    for (i = 1; i <= 4e6; i++) { x = 10 * rand()
        printf "\"%d\",\"s%d\",%.15g,%.15g,%.15g\n", i, 9 * rand(), x, rand(), exp(-x / 3) + rand() - 0.5 }
}' >large.csv
process "emd-fit, 4 x 10^6 rows from R, passing two columns on" "emd-fit --model 'm = a*exp(-x/b)' large.csv"
process 'emd-fit, a decay with no start, 100 rows' "emd-fit --model 'm = a*exp(-lambda_um/b)' small.tsv"

evidence='emd-criteria --only log_evidence spectrum.tsv'
process "Planck's evidence on 4096 rows, typed" "$evidence \
    --model 'm = 119.10429723971883 / (lambda_um^5 * expm1(14387.768775039336 / (lambda_um * T)))' \
    --prior 'T=loguniform(1000,10000),sigma=loguniform(1e-7,0.1)'"
process "Planck's evidence on 4096 rows, built in" "$evidence --model planck"
figure '  its standard error' "$($evidence --model planck | awk '$1 == "log_evidence" { print $3 }')" nats
# Even so, the error is below dynesty's.
evidence+=' --live 64'
process 'The same with --live 64' "$evidence --model planck"
ours=$wall
figure '  its standard error' "$($evidence --model planck | awk '$1 == "log_evidence" { print $3 }')" nats
if python_has dynesty; then
    for method in rwalk unif; do
        measure "$EMD_BENCH_PYTHON $bench/criteria-dynesty.py spectrum.tsv $method >dynesty.out"
        figure "  dynesty, $method: $wall s, error $(awk '{ printf "%.3f", $2 }' dynesty.out)" \
            "$(calc "$wall / $ours")" 'times as long'
    done
fi
process 'emd-criteria, two laws, 4096 rows, every criterion' "emd-criteria $laws spectrum.tsv 2>/dev/null"

emd-sim noise --sd 1 --tau 1 --duration 1000 --interval 1 >series.tsv
waves=a
priors='a=normal(0,3),sigma=loguniform(0.01,10)'
for n in $(seq 14); do
    waves+=" + s$n*sin($n*t/100) + c$n*cos($n*t/100)"
    priors+=",s$n=normal(0,3),c$n=normal(0,3)"
    if ((n == 4 || n == 14)); then
        process "emd-criteria, $((2 * n + 2)) parameters, 1000 rows, every criterion" \
            "emd-criteria -y value --model 'waves = $waves' --prior '$priors' series.tsv 2>/dev/null"
    fi
done

"$programs/criteria-calls"
OMP_NUM_THREADS=1 "$programs/criteria-evidence" 2 256
