#include "sim/circuit-parser.h"

#include <emd/number.h>
#include <string.h>

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

char *next_word(circuit_parser *parser)
{
    return strtok_r(parser->rest, BLANKS, &parser->rest);
}

char *expect_word(circuit_parser *parser, const char *what)
{
    char *word = next_word(parser);
    if (!word)
        emd_error_set(parser->err, EMD_BAD_DATA, "the line ends where %s should be", what);
    return word;
}

int check_spelling(const char *what, const char *name, size_t size, emd_error *err)
{
    if (strchr(LETTERS, *name) && !name[strspn(name, LETTERS "0123456789_")] && strlen(name) < size)
        return 0;
    return EMD_FAIL(err, EMD_BAD_DATA,
                    "\"%s\" cannot name a %s: use up to %zu letters, digits and _, "
                    "with a letter first",
                    name, what, size - 1);
}

int parse_number(circuit_parser *parser, const char *what, const char *text, double low,
                 double high, double *value)
{
    if (!text)
        return -1;
    if (emd_number_parse(text, value, parser->err))
        return EMD_FAIL_IN(parser->err, "%s", what);
    return check_range(what, *value, low, high, parser->err);
}
