/*
 * redzones.c
 *		Lets AddressSanitizer see the ends of the extension's allocations.  A memory context carves
 *		small ones out of one malloc block, so each is made large enough to get a block of its own,
 *		and the excess is poisoned.  scripts/with-sanitizers renames the calls and preloads this.
 */
#include "postgres.h"

#include <sanitizer/asan_interface.h>

#include "nodes/memnodes.h"
#include "utils/memutils.h"

/* Programs other than the server load this too, and never call it. */
#pragma weak CurrentMemoryContext
#pragma weak MemoryContextAllocExtended

extern void *redzone_palloc(Size size);
extern void *redzone_palloc0(Size size);
extern void *redzone_MemoryContextAlloc(MemoryContext context, Size size);
extern void *redzone_MemoryContextAllocZero(MemoryContext context, Size size);
extern void *redzone_MemoryContextAllocHuge(MemoryContext context, Size size);

/*
 * Linked to run before all other constructors.  Otherwise ASan starts in the first malloc, which
 * p11-kit makes inside newlocale(), and spoils the locale lock so that the server hangs.
 */
extern void __asan_init(void); /* NOLINT */

__attribute__((constructor)) static void
start_sanitizer(void)
{
	__asan_init();
}

static void *
allocate(MemoryContext context, Size size, int flags)
{
	Size padded = Max(size, ALLOCSET_SEPARATE_THRESHOLD + 1);
	char *chunk;

	if (!IsA(context, AllocSetContext))
		return MemoryContextAllocExtended(context, size, flags);
	chunk = MemoryContextAllocExtended(context, padded, flags);
	__asan_poison_memory_region(chunk + size, MAXALIGN(padded) - size);
	return chunk;
}

void *
redzone_palloc(Size size)
{
	return allocate(CurrentMemoryContext, size, 0);
}

void *
redzone_palloc0(Size size)
{
	return allocate(CurrentMemoryContext, size, MCXT_ALLOC_ZERO);
}

void *
redzone_MemoryContextAlloc(MemoryContext context, Size size)
{
	return allocate(context, size, 0);
}

void *
redzone_MemoryContextAllocZero(MemoryContext context, Size size)
{
	return allocate(context, size, MCXT_ALLOC_ZERO);
}

void *
redzone_MemoryContextAllocHuge(MemoryContext context, Size size)
{
	return allocate(context, size, MCXT_ALLOC_HUGE);
}
