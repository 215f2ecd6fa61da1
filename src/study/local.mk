libparts_la_SOURCES += src/study/analysis.c src/study/analysis.h src/study/analysis_checks.c \
	src/study/analysis_fit.c src/study/analysis_methods.c src/study/analysis_report.c \
	src/study/analysis_rows.c src/study/analysis_table.c src/study/analysis_verdict.c \
	src/study/assignments.c src/study/assignments.h src/study/blackbody_design.c src/study/blend.c \
	src/study/blend.h src/study/calibration_figure.c src/study/experiment.c src/study/experiment.h \
	src/study/fit_figures.c src/study/fit_figures.h src/study/model_file.c src/study/model_file.h \
	src/study/model_set.c src/study/model_set_fit.c src/study/model_set_intervals.c \
	src/study/model_set_read.c src/study/model_set_write.c src/study/plot_results.c \
	src/study/prediction_design.c src/study/prediction_design.h src/study/prose.c \
	src/study/prose.h src/study/pyloric.c src/study/pyloric_design.c src/study/pyloric_table.c \
	src/study/radiation.c src/study/regressors.c src/study/regressors.h src/study/report.c \
	src/study/report.h src/study/report_draws.c src/study/report_models.c \
	src/study/report_predictions.c src/study/report_remarks.c src/study/rescaled_losses.c \
	src/study/rescaled_losses.h src/study/self_calibration.c src/study/surrogate.c \
	src/study/surrogate.h src/study/variation.c
