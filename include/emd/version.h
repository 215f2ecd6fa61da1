#ifndef EMD_VERSION_H
#define EMD_VERSION_H

#include <emd/macros.h>

EMD_BEGIN_DECLS

/* The release of the library that is running, such as "0.1.0". */
const char *emd_version(void);

EMD_END_DECLS

#endif
