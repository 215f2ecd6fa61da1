/* An analysis's table, and the whole of it as plain text. */
#include "study/analysis.h"

#include "core/memory.h"

#include <math.h>
#include <string.h>

enum { PAGE_WIDTH = 80 };

enum { MODEL, LOSS, GAP, SE, B, AIC, BIC, VERDICT, COLUMNS };
static const char *const headings[COLUMNS] = {"model", "loss", "gap",  "se",
                                              "B",     "dAIC", "dBIC", "verdict"};

static const char *const outcomes[] = {
    [EMD_KEPT] = "kept", [EMD_UNDECIDED] = "undecided", [EMD_REJECTED] = "ruled out"};

static bool has_column(const emd_analysis *analysis, int column)
{
    if (analysis->predictions.count == 1)
        return column == MODEL || column == LOSS || column == VERDICT;
    return (column != AIC && column != BIC) || (analysis->aic && analysis->bic);
}

static double above_least(size_t count, const double *values, size_t index)
{
    double least = values[index];
    for (size_t i = 0; i < count; i++)
        least = fmin(least, values[i]);
    return values[index] - least;
}

static void write_cell(const emd_analysis *analysis, size_t model, int column, prose *out)
{
    const size_t count = analysis->predictions.count, best = analysis->ranking[0];
    if (model == best && column >= GAP && column <= B)
        return;
    switch (column) {
    case MODEL:
        prose_add(out, "%s", model_name(analysis, model));
        break;
    case LOSS:
        prose_add(out, "%#.4g", analysis->predictions.models[model].risk);
        break;
    case GAP:
        prose_add(out, "%.3g", gap_to_best(analysis, model).gap);
        break;
    case SE:
        prose_add(out, "%.2g", gap_to_best(analysis, model).se);
        break;
    case B: /* rounded down, so that 0.950 is shown only where it was reached */
        prose_add(out, "%.3f",
                  floor(1000 * analysis->judgement.comparisons->contests[best * count + model].b) /
                      1000);
        break;
    case AIC:
    case BIC:
        prose_add(out, "%.1f",
                  above_least(count, column == AIC ? analysis->aic : analysis->bic, model));
        break;
    default:
        prose_add(out, "%s", outcomes[analysis->judgement.verdicts[model].outcome]);
    }
}

static void describe_columns(emd_analysis *analysis, prose *out)
{
    const emd_loss *loss = &analysis->predictions.models->prediction.loss;
    if (emd_loss_is_nats(loss))
        prose_add(out, "loss: minus the log-likelihood per row; lower is better.");
    else
        prose_add(out, "loss: the mean %s error.", emd_loss_names[loss->kind]);
    if (has_column(analysis, GAP))
        prose_add(out,
                  " gap, se: its excess over the first model's, with the standard error. B: the "
                  "chance that the first would do better in a repeat. Ruling out takes B >= %g and "
                  "a gap beyond sampling error.",
                  analysis->judgement.threshold);
    if (has_column(analysis, AIC))
        prose_add(out, " dAIC, dBIC: the excess over the least; 10 dismisses a model.");
    end_paragraph(analysis, EMD_ON_TABLE, out);
}

void tabulate_models(emd_analysis *analysis, prose *out)
{
    const size_t rows = analysis->predictions.count + 1;
    char **cell = analysis->table = allocate(rows * COLUMNS, sizeof *cell, &out->failure);
    if (!cell)
        return;
    analysis->table_rows = rows;
    for (size_t row = 0; row < rows; row++)
        for (int column = 0; column < COLUMNS; column++) {
            if (!has_column(analysis, column))
                continue;
            if (row == 0) {
                prose_add(out, "%s", headings[column]);
                analysis->table_columns++;
            } else {
                write_cell(analysis, analysis->ranking[row - 1], column, out);
            }
            *cell++ = prose_take(out);
        }
    describe_columns(analysis, out);
}

/* The characters in so many bytes of UTF-8. */
static size_t width_of(const char *text, size_t length)
{
    size_t width = 0;
    for (size_t i = 0; i < length; i++)
        width += ((unsigned char)text[i] & 0xC0) != 0x80;
    return width;
}

static void write_table(const emd_analysis *analysis, FILE *out)
{
    const size_t columns = analysis->table_columns, cells = analysis->table_rows * columns;
    size_t widths[COLUMNS] = {0};
    for (size_t i = 0; i < cells; i++) {
        const char *text = analysis->table[i];
        widths[i % columns] = larger(widths[i % columns], width_of(text, strlen(text)));
    }
    for (size_t i = 0; i < cells; i++) {
        const char *text = analysis->table[i];
        const int padding = (int)(widths[i % columns] - width_of(text, strlen(text)));
        if (i % columns == 0)
            fprintf(out, "  %s%*s", text, padding, "");
        else if (i % columns + 1 < columns)
            fprintf(out, "  %*s%s", padding, "", text);
        else
            fprintf(out, "  %s\n", text);
    }
}

static void write_wrapped(const char *text, const char *indent, FILE *out)
{
    size_t column = 0;
    while (*(text += strspn(text, " "))) {
        const size_t length = strcspn(text, " "), width = width_of(text, length);
        if (column > 0 && column + 1 + width > PAGE_WIDTH) {
            fputc('\n', out);
            column = 0;
        }
        const char *space = column > 0 ? " " : indent;
        fprintf(out, "%s%.*s", space, (int)length, text);
        column += strlen(space) + width;
        text += length;
    }
    fputc('\n', out);
}

void emd_analysis_write(const emd_analysis *analysis, FILE *out)
{
    for (size_t i = 0; i < analysis->paragraph_count; i++) {
        const emd_paragraph *paragraph = &analysis->paragraphs[i];
        if (i > 0)
            fputc('\n', out);
        if (paragraph->topic == EMD_ON_TABLE) {
            write_table(analysis, out);
            fputc('\n', out);
        }
        write_wrapped(paragraph->text, paragraph->topic == EMD_ON_TABLE ? "  " : "", out);
    }
}
