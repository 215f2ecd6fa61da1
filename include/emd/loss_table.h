/* Models' losses and quantile functions as tables. emd-table(5) gives their columns. */
#ifndef EMD_LOSS_TABLE_H
#define EMD_LOSS_TABLE_H

#include <emd/ppf.h>
#include <emd/reader.h>
#include <emd/writer.h>

EMD_BEGIN_DECLS

/* EMD_TEST is the long, independent set of a calibration experiment. */
typedef enum { EMD_OBSERVED, EMD_SYNTHETIC, EMD_TEST, EMD_SOURCES } emd_source;
extern const char *const emd_source_names[EMD_SOURCES];

typedef struct {
    size_t count, capacity;
    double *values;
    bool closed; /* the table that they came from has ended */
} emd_losses;

typedef struct {
    char *name;
    emd_losses sets[EMD_SOURCES];
    emd_loss_facts facts;
    emd_losses groups;   /* empty, or per observed loss a number that its group shares */
    size_t line;         /* where it first appeared */
    size_t missing_line; /* where a loss of its own is first missing, or 0 */
    double cell;         /* its name's cell in the reader now in use, or -1 */
} emd_model_losses;

/* Start from all zeros, and release with emd_loss_table_free(), also after a failure. */
typedef struct {
    size_t count, capacity;
    emd_model_losses *models; /* in order of appearance */
    const char *group_column; /* set it to have the observations' groups read from that column */
} emd_loss_table;

/* The model of that name, which is added if it is new, or NULL. Valid until the next is added. */
emd_model_losses *emd_loss_table_model(emd_loss_table *table, const char *name, emd_error *err)
    EMD_MUST_USE;

/* Room for n more losses, which the caller fills in, or NULL. */
double *emd_losses_extend(emd_losses *losses, size_t n, emd_error *err) EMD_MUST_USE;

/* Leaves the set empty. */
void emd_losses_free(emd_losses *losses);

/* Add the rest of a table with the columns `model source loss`. With `keep_missing`, missing
 * losses are kept as NaN for emd_loss_table_drop_missing(). A set of losses may not go on in a
 * second table. Our own tables bring their models' facts, and groups if they have the column
 * `group`. */
int emd_loss_table_read(emd_loss_table *table, emd_reader *reader, bool keep_missing,
                        emd_error *err) EMD_MUST_USE;

/* Add the rest of a table with a column per model. The models are those in `table` already or,
 * if there are none, all the numeric columns. */
int emd_loss_table_read_columns(emd_loss_table *table, emd_reader *reader, emd_source source,
                                emd_error *err) EMD_MUST_USE;

/* Remove the NaNs: an observation that one model lacks goes for all. Returns how many went. */
size_t emd_loss_table_drop_missing(emd_loss_table *table);

/* Write the models' facts, the header and the rows, with a column `group` if there are groups. */
void emd_loss_table_write(const emd_loss_table *table, emd_writer *writer);

/* Remove a model; the later ones move up. */
void emd_loss_table_remove(emd_loss_table *table, size_t index);

void emd_loss_table_free(emd_loss_table *table);

/* Start from all zeros, and release with emd_candidates_free(), also after a failure. */
typedef struct {
    size_t count, capacity;
    emd_candidate *items;
} emd_candidates;

/* Add a candidate for each model, on all threads. This uses up the table's observed and synthetic
 * losses. `file` labels messages, and may be NULL. */
int emd_candidates_take_losses(emd_candidates *candidates, emd_loss_table *table, const char *file,
                               emd_error *err) EMD_MUST_USE;

/* Add those in the rest of a table with the columns `model source phi q`. */
int emd_candidates_read(emd_candidates *candidates, emd_reader *reader, emd_error *err)
    EMD_MUST_USE;

/* Tables of losses or of quantile functions, in any mixture; or else two tables with a column per
 * model, of observed and of synthetic losses. */
typedef struct {
    size_t table_count; /* at least 1 */

    /* Return a reader of table `index`, or NULL. It stays yours; the one before is not used again.
     */
    emd_reader *(*open)(void *data, size_t index, emd_error *err);
    void *data;

    size_t model_count;
    const char *const *models; /* keep these, in this order; by default all */
    const char *group;         /* the column that names the independent units, or NULL */
    bool paired;               /* all observed losses are in the order of the observations */
    bool independent;          /* see emd_assume_independent() */
    bool drop_missing;         /* see emd_loss_table_drop_missing() */
} emd_candidate_request;

/* Fill empty `candidates` from those tables. `dropped` gets the number of rows left out. Fails if
 * the models' losses are known to be of different measures. */
int emd_candidates_gather(emd_candidates *candidates, const emd_candidate_request *request,
                          size_t *dropped, emd_error *err) EMD_MUST_USE;

/* Write their quantiles: records of each set and of what pairs the models, the header and the rows.
 */
int emd_candidates_write(const emd_candidates *candidates, emd_writer *writer, emd_error *err)
    EMD_MUST_USE;

void emd_candidates_free(emd_candidates *candidates);

EMD_END_DECLS

#endif
