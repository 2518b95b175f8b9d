/* The parameter `fit`: llama-fit-params chooses the placement and the context. */
#ifndef LLAMA_FIT_H
#define LLAMA_FIT_H

#include "setup.h"

/* *fitted gets {context, flags, input, output}: the flags to put over the case's own, and the
 * fitter's words. BFW_SKIPPED where it finds no fit. */
int32_t fit_run(const setup *self, const bfw_value **fitted);

/* Records what was asked and fitted as details of the case, once it is placed. */
void fit_detail(const setup *self, const bfw_value *fitted);

#endif
