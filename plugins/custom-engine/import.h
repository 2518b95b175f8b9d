/* The importers. Each pair works as the hooks `recognise` and `read` do. */
#ifndef CUSTOM_ENGINE_IMPORT_H
#define CUSTOM_ENGINE_IMPORT_H

#include <bfw/plugin.h>
#include <stdbool.h>

#define MEDIANS_TOOL "glm-ab"

/* The output of any number of runs, saved or pasted. */
bool import_log_recognise(const bfw_host *, const bfw_input *);
int32_t import_log_read(const bfw_host *, const bfw_input *);

/* {MODE: {runs_tok_s, median_tok_s, median_profile_s}}, from the engine's A/B script or from the
 * `medians` layout. */
bool import_medians_recognise(const bfw_host *, const bfw_input *);
int32_t import_medians_read(const bfw_host *, const bfw_input *);

#endif
