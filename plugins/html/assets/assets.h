/* The files of this directory, embedded by the build. Each ends with a NUL. */
#ifndef HTML_ASSETS_H
#define HTML_ASSETS_H

extern const unsigned char asset_style[];   /* page.css */
extern const unsigned char asset_script[];  /* page.js */
extern const unsigned char asset_markers[]; /* markers.svg */

#endif
