/* losses ROWS MODELS LAW SEED: a column of losses per model, in full precision.
 * LAW is smooth (half a squared normal), heavy (half a squared Student-t) or tied (rounded). */
#include <emd/random.h>
#include <emd/writer.h>
#include <gsl/gsl_randist.h>
#include <math.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    emd_error err;
    emd_writer *writer =
        argc == 5 ? emd_writer_open(stdout, "stdout", "columns", EMD_TSV, &err) : NULL;
    if (!writer)
        return 2;
    const size_t rows = (size_t)strtod(argv[1], NULL), models = strtoul(argv[2], NULL, 10);
    emd_stream stream;
    const gsl_rng *rng = emd_stream_start(&stream, strtoul(argv[4], NULL, 10), "losses", "", 0);
    for (size_t m = 0; m < models; m++) {
        char name[24];
        snprintf(name, sizeof name, "m%zu", m + 1);
        emd_writer_column(writer, name);
    }
    for (size_t i = 0; i < rows * models; i++) {
        const double e =
            argv[3][0] == 'h' ? gsl_ran_tdist(rng, 3) : gsl_ran_gaussian_ziggurat(rng, 1);
        const double loss = 1 + e * e / 2 * (1 + 0.002 * (double)(i % models));
        emd_writer_number(writer, argv[3][0] == 't' ? rint(4 * loss) / 4 : loss);
    }
    const int status = emd_writer_finish(writer, &err);
    emd_writer_free(writer);
    return -status;
}
