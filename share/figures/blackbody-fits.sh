# A spectrum, the two laws fitted to it, and their distributions of R.
emd-sim blackbody | emd-fit -y radiance --model planck --model rayleigh-jeans -o blackbody-fits.tsv
emd-plot blackbody-fits.tsv -o "blackbody-fits.$type"
emd-loss blackbody-fits.tsv | emd-bemd -c 0.5 --print samples --paths 100000 | emd-plot -o "blackbody-risks.$type"
