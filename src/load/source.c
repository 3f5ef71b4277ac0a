/*
 * source.c
 *		A file on the server, or content that a client sent, as the reader's source.
 */
#include "postgres.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/stringinfo.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "storage/fd.h"

#include "load/source.h"

/* The same as PostgreSQL's limit on a value, and so on content that a client sends. */
#define MAX_FILE_BYTES (INT64CONST(1) << 30)

/* Room for a message with every part that it quotes. */
#define MESSAGE_BYTES 1024

struct Source
{
	const char *name;
	int64 size;
	const char *bytes; /* or NULL, for a file */
	int file;
};

Source *
source_open_memory(const char *name, const char *bytes, size_t size)
{
	Source *source = palloc(sizeof(Source));

	*source = (Source){.name = name, .size = (int64) size, .bytes = bytes, .file = -1};
	return source;
}

Source *
source_open_file(const char *name, const char *path)
{
	Source *source = source_open_memory(name, NULL, 0);
	struct stat status;

	/* Opening a pipe would otherwise wait for a writer. */
	source->file = OpenTransientFile(path, O_RDONLY | O_NONBLOCK);
	if (source->file < 0 || fstat(source->file, &status) != 0)
		ereport(ERROR, errcode_for_file_access(), errmsg("could not open file \"%s\": %m", name),
				errhint("The path is read by the server. For a file on the client, use the "
						"kernelperf-load command."));
	if (!S_ISREG(status.st_mode))
		ereport(ERROR, errcode(ERRCODE_WRONG_OBJECT_TYPE),
				errmsg("\"%s\" is neither a regular file nor a folder", name));
	if (status.st_size > MAX_FILE_BYTES)
		ereport(ERROR, errcode(ERRCODE_PROGRAM_LIMIT_EXCEEDED),
				errmsg("%s is larger than the limit of 1 GB", name),
				errhint("Split it, and give each part the header."));
	source->size = status.st_size;
	return source;
}

void
source_close(Source *source)
{
	if (source->file >= 0)
		CloseTransientFile(source->file);
	pfree(source);
}

const char *
source_name(const Source *source)
{
	return source->name;
}

size_t
source_read(const Source *source, int64 offset, char *buffer, size_t size)
{
	CHECK_FOR_INTERRUPTS();
	size = Min(size, (size_t) (source->size - offset));
	if (source->bytes != NULL)
	{
		memcpy(buffer, source->bytes + offset, size);
		return size;
	}
	for (size_t done = 0; done < size;)
	{
		ssize_t count = pg_pread(source->file, buffer + done, size - done, offset + (int64) done);

		if (count < 0)
			ereport(ERROR, errcode_for_file_access(),
					errmsg("could not read file \"%s\": %m", source->name));
		if (count == 0)
			ereport(ERROR, errcode(ERRCODE_IO_ERROR),
					errmsg("file \"%s\" shrank while it was being read", source->name));
		done += count;
	}
	return size;
}

char *
printable(const char *bytes)
{
	const char *end = bytes + strlen(bytes);
	StringInfoData text;

	initStringInfo(&text);
	while (bytes < end)
	{
		int size = pg_encoding_verifymbchar(PG_UTF8, bytes, (int) (end - bytes));

		if (size < 0 || (unsigned char) *bytes < ' ' ||
			(size > 1 && GetDatabaseEncoding() != PG_UTF8))
			appendStringInfo(&text, "\\x%02X", (unsigned char) *bytes++);
		else
		{
			appendBinaryStringInfo(&text, bytes, size);
			bytes += size;
		}
	}
	return text.data;
}

void
source_refuse(const Source *source, int64 line, int sqlstate, const char *hint, const char *format,
			  ...)
{
	char message[MESSAGE_BYTES];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	ereport(ERROR, errcode(sqlstate),
			errmsg("%s, line %lld: %s", source->name, (long long) line, printable(message)),
			hint != NULL ? errhint("%s", hint) : 0);
	pg_unreachable();
}
