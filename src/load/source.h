/*
 * source.h
 *		The bytes of one file, wherever they are, and the errors that point into them.
 *
 * source_read and source_refuse are all that the reader needs of the server.  The fuzzer supplies
 * its own.
 */
#ifndef LOAD_SOURCE_H
#define LOAD_SOURCE_H

typedef struct Source Source;

extern Source *source_open_file(const char *name, const char *path);
extern Source *source_open_memory(const char *name, const char *bytes, size_t size);
extern void source_close(Source *source);
extern const char *source_name(const Source *source);

/* Any bytes as text for the server's encoding, with \xNN for what is unprintable or invalid. */
extern char *printable(const char *bytes);

/* Returns fewer bytes than asked for only at the end.  May leave by longjmp. */
extern size_t source_read(const Source *source, int64 offset, char *buffer, size_t size);

/*
 * Gives up on the source, by longjmp.  The message may quote any bytes, and the hint may be NULL.
 */
extern void source_refuse(const Source *source, int64 line, int sqlstate, const char *hint,
						  const char *format, ...) pg_attribute_printf(5, 6)
	__attribute__((noreturn));

/* How a message quotes a value: enough of it to find it by. */
#define QUOTED "\"%.60s\""

#endif
