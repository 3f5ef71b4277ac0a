/*
 * names.h
 *		When two names are the same name.
 */
#ifndef MODEL_NAMES_H
#define MODEL_NAMES_H

#include <stdbool.h>

/*
 * Strips surrounding blanks and lowers the case of ASCII letters, in place.  The other functions
 * take a name that has been folded.
 */
extern char *name_fold(char *name);

/* One spelling for each framework: "trtllm" for "tensorrt-llm" and "trt-llm". */
extern const char *framework_key(const char *folded);

/* "float16" for every name of a 16-bit float, and any other dtype's own name. */
extern const char *dtype_class(const char *folded);

/* The long name of a 16-bit float, "bfloat16" for "bf16", and any other dtype's own name. */
extern const char *dtype_key(const char *folded);

/* Whether the experts that this kernel runs have a gate, and so three matrices and not two. */
extern bool kernel_is_gated(const char *folded);

#endif
