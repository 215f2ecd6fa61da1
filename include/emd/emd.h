/* All of libemd, for C and C++. Build with the flags of `pkg-config --cflags --libs emd`.
 *
 * <emd/error.h> tells how calls fail, and <emd/context.h> how to set their threads and seed.
 *
 * The library runs on OpenMP's threads, which do not survive fork(). Once a process has used the
 * library, a child of it may hang in any call. Fork first, or have the child call exec(). */
#ifndef EMD_EMD_H
#define EMD_EMD_H

#include <emd/analysis.h>
#include <emd/analysis_report.h>
#include <emd/assess.h>
#include <emd/blackbody.h>
#include <emd/bursts.h>
#include <emd/calibrate.h>
#include <emd/calibration_run.h>
#include <emd/cell.h>
#include <emd/censoring.h>
#include <emd/circuit.h>
#include <emd/compare.h>
#include <emd/conditions.h>
#include <emd/context.h>
#include <emd/criteria.h>
#include <emd/curve.h>
#include <emd/distribution.h>
#include <emd/draws.h>
#include <emd/error.h>
#include <emd/evidence.h>
#include <emd/facts.h>
#include <emd/figure.h>
#include <emd/findings.h>
#include <emd/fit.h>
#include <emd/formula.h>
#include <emd/gap.h>
#include <emd/held_out.h>
#include <emd/intervals.h>
#include <emd/judgement.h>
#include <emd/law.h>
#include <emd/loss.h>
#include <emd/loss_table.h>
#include <emd/macros.h>
#include <emd/method.h>
#include <emd/model.h>
#include <emd/model_set.h>
#include <emd/model_set_intervals.h>
#include <emd/noise.h>
#include <emd/number.h>
#include <emd/plot.h>
#include <emd/plot_results.h>
#include <emd/pointwise.h>
#include <emd/ppf.h>
#include <emd/prediction.h>
#include <emd/prediction_table.h>
#include <emd/predictor.h>
#include <emd/process.h>
#include <emd/pyloric.h>
#include <emd/radiation.h>
#include <emd/random.h>
#include <emd/reader.h>
#include <emd/recording.h>
#include <emd/report.h>
#include <emd/run.h>
#include <emd/self_calibration.h>
#include <emd/simulation.h>
#include <emd/stan.h>
#include <emd/studies.h>
#include <emd/table.h>
#include <emd/version.h>
#include <emd/weights.h>
#include <emd/writer.h>

#endif
