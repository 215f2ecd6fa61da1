/* What tables of losses and of quantiles share on their way to becoming candidates. */
#ifndef EMD_CANDIDATES_H
#define EMD_CANDIDATES_H

#include <emd/loss_table.h>

/* Refuse to add a model after `count` others, if that is too many or its name is unfit. */
int check_new_model(size_t count, const char *name, emd_error *err) EMD_MUST_USE;

/* The model of that name, or NULL. */
emd_model_losses *loss_table_find(const emd_loss_table *table, const char *name);

/* The same among the candidates from `first` on. */
emd_candidate *candidates_find(const emd_candidates *candidates, size_t first, const char *name);

/* Add rows [first, stop) of those in hand, whose first columns are model and source. The values
 * are in `slot`, and the groups in `group_slot` unless that is 0. */
int loss_table_add_rows(emd_loss_table *table, const emd_reader *reader, size_t first, size_t stop,
                        size_t slot, size_t group_slot, emd_error *err) EMD_MUST_USE;

/* Take over two or more sorted losses, which lie between room for the two end knots. After a
 * failure they are still the caller's to free. */
int ppf_adopt_knots(emd_ppf *ppf, emd_losses *knots, emd_error *err) EMD_MUST_USE;

/* As emd_candidate_from_facts(), but taking over the sets likewise, which halves the memory. */
int candidate_adopt(emd_candidate *candidate, const char *name, emd_losses sets[2],
                    const emd_loss_facts *facts, const double *groups, emd_error *err) EMD_MUST_USE;

/* Add a candidate for each of the table's models, which `make` fills in on any thread. */
typedef int candidate_maker(void *data, size_t model, emd_candidate *candidate, emd_error *err);
int candidates_make(emd_candidates *candidates, const emd_loss_table *table, const char *file,
                    candidate_maker *make, void *data, emd_error *err) EMD_MUST_USE;

#endif
