/* The table of the choices that no other beats in both speed and quality. */
#ifndef ADVISE_FRONT_H
#define ADVISE_FRONT_H

#include "choice.h"
#include "pace.h"

/* A list with that table, in which `pick` leads. It is empty where there is no other choice. */
const bfw_value *front_tables(const survey *in, const pace *sizes, const bfw_value *pick);
/* With three significant digits, and no exponent. */
const char *front_figure(const bfw_host *host, double value);

#endif
