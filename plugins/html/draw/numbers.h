/* Numbers as text. */
#ifndef HTML_NUMBERS_H
#define HTML_NUMBERS_H

/* Every digit that was measured, for tooltips. */
const char *number_exact(double value);

/* Three or four digits: "0.512", "50.39", "1358", "4.25 T". */
const char *number_short(double value);

/* As few digits as a round value needs: "0.5", "2500", "20k". */
const char *number_tick(double value);

/* As number_exact, but with "32K" for 32768. */
const char *number_setting(double value);

/* A speedup: "1.052×", "2.40×". */
const char *number_ratio(double value);

#endif
