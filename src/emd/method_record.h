/* The record by which a calibration table gives its method. */
#ifndef EMD_METHOD_RECORD_H
#define EMD_METHOD_RECORD_H

#include <emd/method.h>
#include <emd/reader.h>
#include <emd/writer.h>

/* Write the record `method`. */
void method_write(const emd_method *method, emd_writer *writer);

/* Given each comment of a calibration table in turn, keep `method` that of the rows that follow.
 * Start from EMD_PAPER_METHOD. */
int method_follow(emd_method *method, const emd_comment *comment, emd_error *err) EMD_MUST_USE;

#endif
