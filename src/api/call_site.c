/*
 * call_site.c
 *		Packs a call's names, as they are spelled, into a key of whole words, and looks that up in
 *		the source's table of selections.  Constant names are packed once for the call site.
 */
#include "postgres.h"

#include "funcapi.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

#include "api/call_site.h"
#include "api/gpu_catalog.h"

/* A word that says which names are constant, then those names, then the others. */
typedef struct NamesKey
{
	uint64 *words;
	uint32 nwords;
	uint32 hash;
} NamesKey;

typedef struct SelectionEntry
{
	NamesKey key;
	Selection *selection;
	char status;
} SelectionEntry;

#define SH_PREFIX selections
#define SH_ELEMENT_TYPE SelectionEntry
#define SH_KEY_TYPE NamesKey
#define SH_KEY key
#define SH_HASH_KEY(table, key) ((key).hash)
#define SH_EQUAL(table, a, b)                                                                      \
	((a).hash == (b).hash && (a).nwords == (b).nwords &&                                           \
	 memcmp((a).words, (b).words, (a).nwords * sizeof(uint64)) == 0)
#define SH_SCOPE static inline
#define SH_DECLARE
#define SH_DEFINE
#include "lib/simplehash.h"

/* A small fleet's names fit without growing the table, and ordinary names the key. */
#define INITIAL_SELECTIONS 16
#define INITIAL_WORDS 32

/* 2^64 divided by the golden ratio: multiplying by it spreads a word over the high bits. */
#define HASH_MULTIPLIER UINT64CONST(0x9E3779B97F4A7C15)

typedef struct Packer
{
	size_t nwords;
	uint64 hash;
} Packer;

typedef struct CallSite
{
	SourceHandle handle;
	Packer constants;
	uint64 *words;
	size_t capacity;
	int nvarying;
	int8 varying[NAME_ROLES]; /* positions of arguments */
	uint64 catalog;			  /* edition of the GPU catalog that this site last found */
	Oid schema;
	TupleDesc result_type;
	uint64 initial_words[INITIAL_WORDS];
} CallSite;

static pg_noinline void
grow_key(CallSite *site, size_t used, size_t needed)
{
	uint64 *words =
		MemoryContextAllocHuge(GetMemoryChunkContext(site), 2 * needed * sizeof(uint64));

	memcpy(words, site->words, used * sizeof(uint64));
	if (site->words != site->initial_words)
		pfree(site->words);
	site->words = words;
	site->capacity = 2 * needed;
}

static inline void
pack_word(uint64 *words, Packer *packer, uint64 word)
{
	words[packer->nwords++] = word;
	packer->hash = ((packer->hash << 23 | packer->hash >> 41) ^ word) * HASH_MULTIPLIER;
}

/* Reads no byte outside the name: the last word overlaps the one before it. */
static pg_attribute_always_inline void
pack_name(CallSite *site, Packer *packer, Datum datum)
{
	text *name = (text *) DatumGetPointer(datum);
	const unsigned char *bytes;
	size_t length;
	size_t needed;
	uint64 word = 0;

	if (unlikely(VARATT_IS_EXTERNAL(name) || VARATT_IS_COMPRESSED(name)))
		name = DatumGetTextPP(datum);
	bytes = (const unsigned char *) VARDATA_ANY(name);
	length = VARSIZE_ANY_EXHDR(name);
	needed = packer->nwords + length / sizeof(uint64) + 2;
	if (unlikely(needed > site->capacity))
		grow_key(site, packer->nwords, needed);

	if (length >= sizeof(uint64))
	{
		/* The low byte of this word tells it from a short name's. */
		pack_word(site->words, packer, (uint64) length << 8 | 0xFF);
		for (size_t done = 0; done + sizeof(uint64) < length; done += sizeof(uint64))
		{
			memcpy(&word, bytes + done, sizeof(uint64));
			pack_word(site->words, packer, word);
		}
		memcpy(&word, bytes + length - sizeof(uint64), sizeof(uint64));
	}
	else
	{
		for (size_t i = 0; i < length; i++)
			word = word << 8 | bytes[i];
		word = word << 8 | length;
	}
	pack_word(site->words, packer, word);
}

/* A parameter is not constant here: PL/pgSQL keeps a call site while its variables change. */
static bool
is_constant(const FmgrInfo *function, int argument)
{
	const Node *call = function->fn_expr;

	return call != NULL && IsA(call, FuncExpr) &&
		   ((const FuncExpr *) call)->funcid == function->fn_oid &&
		   IsA(list_nth(((const FuncExpr *) call)->args, argument), Const);
}

static pg_noinline CallSite *
create_site(FunctionCallInfo fcinfo, const Operation *operation)
{
	FmgrInfo *function = fcinfo->flinfo;
	CallSite *site = MemoryContextAllocZero(function->fn_mcxt, sizeof(CallSite));
	uint64 constant_roles = 0;

	source_handle_init(&site->handle, function->fn_mcxt);
	site->schema = get_func_namespace(function->fn_oid);
	site->words = site->initial_words;
	site->capacity = INITIAL_WORDS;
	for (NameRole role = 0; role < NAME_ROLES; role++)
	{
		int argument = operation->name_argument[role];

		if (argument != NO_ARGUMENT && is_constant(function, argument))
			constant_roles |= 1U << role;
		else if (argument != NO_ARGUMENT)
			site->varying[site->nvarying++] = (int8) argument;
	}
	pack_word(site->words, &site->constants, constant_roles);
	for (NameRole role = 0; role < NAME_ROLES; role++)
	{
		if (constant_roles & 1U << role)
			pack_name(site, &site->constants, PG_GETARG_DATUM(operation->name_argument[role]));
	}
	function->fn_extra = site;
	return site;
}

static pg_noinline Selection *
add_selection(FunctionCallInfo fcinfo, const Operation *operation, Source *source, NamesKey key)
{
	char *names[NAME_ROLES] = {0};
	Selection *selection;
	bool found;

	for (NameRole role = 0; role < NAME_ROLES; role++)
	{
		if (operation->name_argument[role] != NO_ARGUMENT)
			names[role] = text_to_cstring(PG_GETARG_TEXT_PP(operation->name_argument[role]));
	}
	source_trim_memo(source);
	if (source->memo == NULL)
		source->memo = selections_create(source->memo_context, INITIAL_SELECTIONS, NULL);
	selection = selection_create(source, operation, names);
	key.words = memcpy(MemoryContextAllocHuge(source->memo_context, key.nwords * sizeof(uint64)),
					   key.words, key.nwords * sizeof(uint64));
	selections_insert(source->memo, key, &found)->selection = selection;
	return selection;
}

static pg_noinline void
visit_table(CallSite *site, const Operation *operation)
{
	site->catalog = 0;
	source_visit_table(&site->handle, operation_table(operation, site->schema),
					   &operation->columns);
	source_trim_memo(site->handle.source);
}

/* The catalog's tables can be written while ours is not, so its stamp does not cover them. */
static bool
catalog_is_current(CallSite *site, const Selection *selection)
{
	if (!site->handle.one_run || site->catalog != selection->catalog)
		site->catalog = gpu_catalog_refresh(site->schema);
	return site->catalog == selection->catalog;
}

Selection *
call_site_select(FunctionCallInfo fcinfo, const Operation *operation)
{
	CallSite *site = fcinfo->flinfo->fn_extra;
	SelectionEntry *entry = NULL;
	Selection *selection;
	Source *source;
	Packer packer;
	NamesKey key;

	if (unlikely(site == NULL))
		site = create_site(fcinfo, operation);
	if (unlikely(!source_is_current(&site->handle)))
		visit_table(site, operation);
	source = site->handle.source;

	packer = site->constants;
	for (int i = 0; i < site->nvarying; i++)
		pack_name(site, &packer, PG_GETARG_DATUM(site->varying[i]));
	key = (NamesKey){site->words, (uint32) packer.nwords, (uint32) (packer.hash >> 32)};

	if (likely(source->memo != NULL))
		entry = selections_lookup(source->memo, key);
	selection = likely(entry) ? entry->selection : add_selection(fcinfo, operation, source, key);

	if (unlikely(selection->visit != source->visit) ||
		(selection->catalog != 0 && !catalog_is_current(site, selection)))
		selection_resolve(selection, site->schema);
	return selection;
}

TupleDesc
call_site_result_type(FunctionCallInfo fcinfo)
{
	CallSite *site = fcinfo->flinfo->fn_extra;

	if (site->result_type == NULL)
	{
		MemoryContext caller = MemoryContextSwitchTo(fcinfo->flinfo->fn_mcxt);
		TupleDesc type;

		if (get_call_result_type(fcinfo, NULL, &type) != TYPEFUNC_COMPOSITE)
			elog(ERROR, "return type must be a row type");
		site->result_type = BlessTupleDesc(type);
		MemoryContextSwitchTo(caller);
	}
	return site->result_type;
}
