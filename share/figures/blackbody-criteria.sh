# Five criteria on 36 spectra, all of which follow Planck's law.
seed=0
for settings in {15-30,20-1000}\ {12,16,20}\ {0,3.125e-7}\ {512,4096,32768}; do
    read -r window s bias length <<<"$settings"
    spectrum=(emd-sim blackbody --window "${window/-/,}" -s "2^$s" --bias "$bias")
    seed=$((seed + 2))
    "${spectrum[@]}" -L "$length" --seed "$seed" |
        emd-criteria -y radiance --model planck --model rayleigh-jeans -c 0.5 --print ratios \
            --test <("${spectrum[@]}" --seed $((seed + 1))) --only emd,risk,loglik,log_evidence,elpd_waic |
        awk -v set="$window µm, s = 2^$s, bias $bias, L = $length" '!/^#/ { print $0 "\t" (n++ ? set : "set") }'
done >blackbody-criteria.tsv 2>blackbody-criteria.txt
emd-plot blackbody-criteria.tsv -o "blackbody-criteria.$type"
