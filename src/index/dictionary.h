/*
 * dictionary.h
 *		What visible.c needs of a dictionary, beyond what visible.h shows to all.
 */
#ifndef INDEX_DICTIONARY_H
#define INDEX_DICTIONARY_H

#include "index/format.h"
#include "index/visible.h"

extern PerfgridLink perfgrid_dictionary_link(const PerfgridDictionary *dictionary, int series);

#endif
