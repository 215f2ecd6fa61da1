libparts_la_SOURCES += src/emd/advice.c src/emd/advice.h src/emd/baseline.c src/emd/baseline.h \
	src/emd/beta.c src/emd/beta.h src/emd/calibrate.c src/emd/calibrate_table.c \
	src/emd/calibration_run.c src/emd/candidate_from_prediction.c src/emd/candidates.c \
	src/emd/candidates.h src/emd/command.c src/emd/compare.c src/emd/curve.c src/emd/distances.c \
	src/emd/facts_table.c src/emd/facts_table.h src/emd/findings.c src/emd/gap.c src/emd/gather.c \
	src/emd/journal.c src/emd/journal.h src/emd/judgement.c src/emd/judgement_table.c \
	src/emd/loss_table.c src/emd/measure.c src/emd/measure.h src/emd/method.c \
	src/emd/method_record.h src/emd/output_sums.c src/emd/output_sums.h src/emd/panels.c \
	src/emd/panels_read.c src/emd/panels_write.c src/emd/ppf.c src/emd/ppf_table.c \
	src/emd/prediction_check.c src/emd/prediction_columns.c src/emd/prediction_columns.h \
	src/emd/prediction_losses.c src/emd/prediction_read.c src/emd/prediction_table.c \
	src/emd/prediction_test.c src/emd/process.c src/emd/process_together.h src/emd/scatter.c \
	src/emd/scatter.h src/emd/shapes.c src/emd/shapes.h
