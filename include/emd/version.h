#ifndef EMD_VERSION_H
#define EMD_VERSION_H

/* The release of the library that is running, such as "0.1.0". */
const char *emd_version(void);

#endif
