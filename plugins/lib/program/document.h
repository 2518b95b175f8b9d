/* An imported file that is one JSON object. */
#ifndef PROGRAM_DOCUMENT_H
#define PROGRAM_DOCUMENT_H

#include <bfw/plugin.h>

/* The object, without any lines of other text around it. NULL, with a reason recorded, if the file
 * is too large or the object is not whole. */
const bfw_value *document_read(const bfw_host *, const bfw_input *);
/* As the host's number(), but true and false are NaN. */
double document_number(const bfw_host *, const bfw_value *);

#endif
