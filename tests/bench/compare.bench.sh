# shellcheck shell=bash disable=SC2154
# emd-compare on three rate laws, from the file to the findings. The noise is Gaussian.
models="-y rate -m 'mm = Vm*conc/(K + conc)' -m 'rise = Vm*(1 - exp(-conc/K))' -m 'power = a*conc^b'"
for rows in 1000 100000; do
    awk -v rows=$rows 'BEGIN { srand(1); print "conc,rate"
        for (i = 0; i < rows; i++) {
            conc = 0.02 + rand()
            noise = sqrt(-2 * log(1 - rand())) * cos(6.283185307 * rand())
            printf "%.5f,%.3f\n", conc, 210 * conc / (0.06 + conc) + 10 * noise
        }
    }' >rates.csv
    process "emd-compare, 3 models, $rows rows, 512 experiments" "emd-compare $models -n 512 rates.csv"
    process '  without calibration' "emd-compare $models --no-calibration rates.csv"
done
