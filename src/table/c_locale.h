/* For calls to the C library that must see a decimal point, whatever the program has set. */
#ifndef TABLE_C_LOCALE_H
#define TABLE_C_LOCALE_H

#include <locale.h>

/* The thread's locale, for leave_c_locale(). */
static inline locale_t enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static inline void leave_c_locale(locale_t before)
{
    const locale_t c = uselocale(before);
    if (c != before)
        freelocale(c);
}

#endif
