/* Which axes mattered: what changing only that axis of the winner would cost. */
#ifndef SEARCH_EFFECTS_H
#define SEARCH_EFFECTS_H

#include "search/tuning.h"

/* [{axis, worst, speedup, mattered}], the largest first. `speedup` is that of the axis's best
 * value over its `worst`, among those that work. These are estimates from the search's own runs. */
json_t *effects_around(const tuning *search, const case_state *winner);

#endif
