# The three distributions of conditions.
for name in infrared microwave bias; do
    emd-calibrate blackbody --distribution "$name" -c 2^-4,2^-2,2^-1,1,2,8 --resume -o "blackbody-$name.tsv"
done
emd-calplot blackbody-{infrared,microwave,bias}.tsv -o "blackbody-calibration.$type" >blackbody-calibration.txt
