/* Turns the numbers of a log into a record. */
#ifndef CUSTOM_ENGINE_FIGURES_H
#define CUSTOM_ENGINE_FIGURES_H

#include "custom-engine/log.h"

#define FIGURES_TOOL "glm-log"

/* The more exact of the printed rate and tokens / seconds; NaN if the log has neither. */
bfw_figure figures_rate(const engine_log *);
/* Whether `other` counts the time lost to expert loads a second time, as a few builds do. */
bool figures_other_includes_disk(const engine_log *);
/* What the record points to is the host's, like anything that it returns. */
bfw_record figures_record(const engine_log *);

#endif
