/*
 * test_resources.c
 *		The model's use of memory, and what an interrupt leaves behind.
 */
#include "tables.h"

#define MEGABYTE ((size_t) 1 << 20)

static void
memory_follows_the_points(Operation operation)
{
	Table *table = scattered_table(operation, MAX_ROWS);
	size_t before = host_bytes;
	Surface *surface = surface_of(table);

	for (int i = 0; i < 20; i++)
		estimate_at(surface, question_near(table, 4));
	EXPECT(host_bytes - before < 800 * table->nrows, "%zu bytes", host_bytes - before);
	test("%s: 40,000 scattered points take under 800 bytes each", table->name);
}

static void
the_memo_is_bounded(void)
{
	Table *table = grid_table(MOE, 0.05);
	size_t before = host_bytes;
	Surface *surface = surface_of(table);
	Question first = {{100, 5000, 3000, 4, 64, 2, 2}};
	double latency = latency_at(surface, first);

	for (int i = 0; i < 15000; i++)
	{
		latency_at(surface, random_question(MOE, 1, 20000));
		EXPECT(host_bytes - before < 5 * MEGABYTE, "%zu bytes", host_bytes - before);
	}
	EXPECT(latency_at(surface, first) == latency, "the answer changed");
	test("15,000 new shapes take under 5 MB, and forgetting one changes nothing");
}

static void
warm_answers_allocate_nothing(Operation operation)
{
	Table *table = grid_table(operation, 0.05);
	Surface *surface = surface_of(table);
	static Question questions[5000];
	size_t allocations;

	for (size_t i = 0; i < lengthof(questions); i++)
		latency_at(surface, questions[i] = question_near(table, 8));
	allocations = host_allocations;
	for (size_t i = 0; i < lengthof(questions); i++)
		latency_at(surface, questions[i]);
	EXPECT(host_allocations == allocations, "%zu more", host_allocations - allocations);
	test("%s: 5,000 questions asked again allocate nothing", table->name);
}

static bool
is_interrupted(Surface *surface, Question at, long calls)
{
	if (setjmp(host_interrupt))
		return true;
	host_calls_to_interrupt = calls;
	estimate_at(surface, at);
	host_calls_to_interrupt = 0;
	return false;
}

static void
interrupts_leave_nothing_half_built(const Table *table)
{
	Question at = question_at(&table->rows[table->nrows / 2]);
	Estimate whole;

	at.sizes[0] = 20000;
	at.sizes[1] += 7;
	whole = estimate_at(surface_of(table), at);
	for (long calls = 1;; calls += 1 + calls / 4)
	{
		Surface *surface = surface_of(table);
		Estimate resumed;

		if (!is_interrupted(surface, at, calls))
			break;
		resumed = estimate_at(surface, at);
		EXPECT(resumed.latency == whole.latency && resumed.high == whole.high,
			   "after %ld calls: %g, not %g", calls, resumed.latency, whole.latency);
	}
	test("%s: an estimate that was interrupted comes out the same afterwards", table->name);
}

int
main(void)
{
	the_memo_is_bounded();
	for (Operation operation = GEMM; operation <= MOE; operation++)
	{
		memory_follows_the_points(operation);
		warm_answers_allocate_nothing(operation);
		interrupts_leave_nothing_half_built(grid_table(operation, 0.05));
		host_drop_all();
	}
	return done_testing();
}
