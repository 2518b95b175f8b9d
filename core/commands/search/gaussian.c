#include "search/gaussian.h"

#include <math.h>

#define LEAST_VARIANCE 1e-9

static double dot(const double *a, const double *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

/* Solves, in place, with the first `count` rows of the factor. */
static void whiten(const gaussian *fitted, double *vector, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const double *row = fitted->factor + i * fitted->count;
        vector[i] = (vector[i] - dot(row, vector, i)) / row[i];
    }
}

gaussian gaussian_fit(covariance_of covariance, const void *user, const double *data, size_t count)
{
    gaussian fitted = {count, NEW(double, count *count), NEW(double, count)};
    for (size_t i = 0; i < count; i++) {
        double *row = fitted.factor + i * count;
        for (size_t j = 0; j < i; j++)
            row[j] = covariance(user, i, j);
        whiten(&fitted, row, i);
        row[i] = sqrt(fmax(LEAST_VARIANCE, covariance(user, i, i) - dot(row, row, i)));
        fitted.white[i] = (data[i] - dot(row, fitted.white, i)) / row[i];
        fitted.log_likelihood -= fitted.white[i] * fitted.white[i] / 2 + log(row[i]);
    }
    return fitted;
}

belief gaussian_predict(const gaussian *fitted, double *to_data, double variance)
{
    whiten(fitted, to_data, fitted->count);
    return (belief){dot(to_data, fitted->white, fitted->count),
                    sqrt(fmax(LEAST_VARIANCE, variance - dot(to_data, to_data, fitted->count)))};
}

belief gaussian_left_out(const gaussian *fitted, size_t datum)
{
    AUTO_FREE double *unit = NEW(double, fitted->count);
    unit[datum] = 1;
    whiten(fitted, unit, fitted->count);
    double precision = dot(unit, unit, fitted->count);
    return (belief){dot(unit, fitted->white, fitted->count) / precision, 1 / sqrt(precision)};
}

void gaussian_free(gaussian *fitted)
{
    free(fitted->factor);
    free(fitted->white);
    *fitted = (gaussian){0};
}
