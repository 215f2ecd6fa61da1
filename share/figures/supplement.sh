# All 48 panels of the pyloric calibration, 16 to a page.
emd-calibrate pyloric --all --resume -o supplement.tsv
for page in 1 2 3; do
    emd-calplot supplement.tsv --page "$page" -o "supplement-$page.$type" >supplement.txt
done
