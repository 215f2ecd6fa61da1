/* A document of text, tables and figures, as a PDF or as one HTML file. Texts are shown as they
 * are, whatever they hold. */
#ifndef PLOT_DOCUMENT_H
#define PLOT_DOCUMENT_H

#include <emd/figure.h>

typedef enum { TEXT_TITLE, TEXT_HEADING, TEXT_BODY, TEXT_CAPTION } text_role;

/* The first row is the header. */
typedef struct {
    size_t rows, columns;
    const char *const *cells; /* rows x columns */
    const bool *is_numeric;   /* [columns] */
} text_table;

typedef struct document document;

/* Each call returns 0, or -1 with the document's `err` filled in. */
typedef struct {
    int (*begin)(document *doc, const char *title);
    int (*text)(document *doc, text_role role, const char *text);
    int (*table)(document *doc, const text_table *table);
    int (*figure)(document *doc, emd_figure *figure, const char *caption);
    int (*end)(document *doc);
    void (*release)(void *state); /* after `begin`, whatever has failed; may be NULL */
} document_format;

extern const document_format html_document, pdf_document;

struct document {
    const document_format *format;
    const char *const *folders; /* of the gnuplot scripts */
    FILE *out;
    void *state; /* the format's */
    emd_error *err;
};

#endif
