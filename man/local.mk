dist_man_MANS = man/emd-bemd.1 man/emd-calibrate.1 man/emd-calplot.1 man/emd-circuit.5 \
	man/emd-compare.1 man/emd-criteria.1 man/emd-fit.1 man/emd-loss.1 man/emd-model.5 \
	man/emd-plot.1 man/emd-ppf.1 man/emd-sim.1 man/emd-table.5 man/emd.7
