/*
 * tap.c
 *		Results in the Test Anything Protocol, and random numbers that are the same on every run.
 */
#include "tap.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#define PRINTED_FAILURES 3

static int ntests;
static int nfailed_tests;
static long nheld;
static long nfailures;

void
tap_held(void)
{
	nheld++;
}

void
tap_failed(const char *format, ...)
{
	char text[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	if (nfailures++ < PRINTED_FAILURES)
		fprintf(stderr, "# test %d: %s\n", ntests + 1, text);
}

void
test(const char *format, ...)
{
	bool passed = nheld > 0 && nfailures == 0;
	va_list arguments;

	printf("%s %d - ", passed ? "ok" : "not ok", ++ntests);
	va_start(arguments, format);
	vprintf(format, arguments);
	va_end(arguments);
	putchar('\n');
	nfailed_tests += !passed;
	nheld = nfailures = 0;
}

int
done_testing(void)
{
	printf("1..%d\n", ntests);
	return nfailed_tests > 0;
}

/* Above 0 and below 1, from Knuth's linear congruential generator. */
static double
random_fraction(void)
{
	static uint64_t state = 1;

	state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
	return ((double) (state >> 12) + 0.5) / 0x1p52;
}

uint32_t
random_below(uint32_t limit)
{
	return (uint32_t) (random_fraction() * limit);
}

double
random_between(double least, double greatest)
{
	return exp(log(least) + random_fraction() * (log(greatest) - log(least)));
}

double
random_normal(void)
{
	double radius = sqrt(-2 * log(random_fraction()));

	return radius * cos(2 * acos(-1) * random_fraction());
}
