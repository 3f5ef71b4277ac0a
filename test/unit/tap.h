/*
 * tap.h
 *		Results in the Test Anything Protocol, and seeded random numbers.
 */
#ifndef UNIT_TAP_H
#define UNIT_TAP_H

#include <stdbool.h>
#include <stdint.h>

#define lengthof(array) (sizeof(array) / sizeof((array)[0]))

/* Fails the next test unless the condition holds.  The first few failures are printed. */
#define EXPECT(condition, ...) ((condition) ? tap_held() : tap_failed(__VA_ARGS__))
extern void tap_held(void);
extern void tap_failed(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Ends a test, which passes if it expected something and all of that held. */
extern void test(const char *format, ...) __attribute__((format(printf, 1, 2)));
extern int done_testing(void);

extern uint32_t random_below(uint32_t limit);
extern double random_between(double least, double greatest); /* evenly in the logarithm */
extern double random_normal(void);

#endif
