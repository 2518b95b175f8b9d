/* A Gaussian process of mean 0, fitted to a few hundred data at most. */
#ifndef SEARCH_GAUSSIAN_H
#define SEARCH_GAUSSIAN_H

#include "base/memory.h"

typedef struct gaussian {
    size_t count;
    double *factor; /* Cholesky's of the covariance, row by row */
    double *white;  /* each datum's error given those before it, in standard deviations */
    double log_likelihood;
} gaussian;

typedef struct belief {
    double mean, deviation;
} belief;

/* Asked only for j <= i. */
typedef double (*covariance_of)(const void *user, size_t i, size_t j);

gaussian gaussian_fit(covariance_of covariance, const void *user, const double *data, size_t count);
/* Of a point with this variance. Overwrites `to_data`, its covariances with the data. */
belief gaussian_predict(const gaussian *fitted, double *to_data, double variance);
/* The error in predicting one datum from all the others. */
belief gaussian_left_out(const gaussian *fitted, size_t datum);
void gaussian_free(gaussian *fitted);

#endif
