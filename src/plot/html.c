/* A document as one HTML file, with its figures inside it as SVG. */
#include "plot/document.h"

#include "plot/script.h"

#include <stdlib.h>
#include <string.h>

static const char style_sheet[] =
    "body { max-width: 48em; margin: 2em auto; padding: 0 1em; color: #222; background: #fff;\n"
    "       font: 16px/1.5 system-ui, sans-serif; overflow-wrap: break-word }\n"
    "h1 { font-size: 1.6em; line-height: 1.25 }\n"
    "h2 { font-size: 1.15em; margin-top: 2em }\n"
    "table { display: block; overflow-x: auto; border-collapse: collapse; margin: 1em 0 }\n"
    "th { border-bottom: 1px solid #222 }\n"
    "th, td { padding: 0.15em 0.7em; text-align: left }\n"
    ".number { text-align: right; font-variant-numeric: tabular-nums }\n"
    "figure { margin: 1.5em 0; break-inside: avoid }\n"
    "svg { display: block; width: 100%; height: auto }\n"
    "figcaption, .caption { font-size: 0.875em; color: #555 }\n";

static void write_element(FILE *out, const char *opening, const char *text, const char *closing)
{
    fputs(opening, out);
    for (; *text; text++)
        if (strchr("&<>", *text))
            fputs(*text == '&' ? "&amp;" : *text == '<' ? "&lt;" : "&gt;", out);
        else
            fputc(*text, out);
    fputs(closing, out);
}

static int begin(document *doc, const char *title)
{
    fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
          "<meta name=\"viewport\" content=\"width=device-width\">\n",
          doc->out);
    write_element(doc->out, "<title>", title, "</title>\n");
    fprintf(doc->out, "<style>\n%s</style>\n</head>\n<body>\n", style_sheet);
    return 0;
}

static int add_text(document *doc, text_role role, const char *text)
{
    static const char *const tags[][2] = {[TEXT_TITLE] = {"<h1>", "</h1>\n"},
                                          [TEXT_HEADING] = {"<h2>", "</h2>\n"},
                                          [TEXT_BODY] = {"<p>", "</p>\n"},
                                          [TEXT_CAPTION] = {"<p class=\"caption\">", "</p>\n"}};
    write_element(doc->out, tags[role][0], text, tags[role][1]);
    return 0;
}

static int add_table(document *doc, const text_table *table)
{
    fputs("<table>\n", doc->out);
    for (size_t row = 0; row < table->rows; row++) {
        fputs("<tr>", doc->out);
        for (size_t c = 0; c < table->columns; c++) {
            fputs(row == 0 ? "<th" : "<td", doc->out);
            write_element(doc->out, table->is_numeric[c] ? " class=\"number\">" : ">",
                          table->cells[row * table->columns + c], row == 0 ? "</th>" : "</td>");
        }
        fputs("</tr>\n", doc->out);
    }
    fputs("</table>\n", doc->out);
    return 0;
}

static int add_figure(document *doc, emd_figure *figure, const char *caption)
{
    const emd_figure_style style = {.type = EMD_SVG, .folders = doc->folders};
    picture drawn = {0};
    const int status = figure_draw(figure, &style, &drawn, doc->err);
    if (status == 0) {
        const char *element = strstr(drawn.bytes, "<svg"); /* after the XML declaration */
        fprintf(doc->out, "<figure>\n%s", element ? element : "");
        write_element(doc->out, "<figcaption>", caption, "</figcaption>\n</figure>\n");
    }
    free(drawn.bytes);
    return status;
}

static int end(document *doc)
{
    fputs("</body>\n</html>\n", doc->out);
    return 0;
}

const document_format html_document = {begin, add_text, add_table, add_figure, end, NULL};
