/* See glib.h. */
#include <err.h>
#include <regex.h>

#include "glib.h"

#define MAX_GROUPS 16

/* A search is linear: a map holds the names of one command's data sources or files. */
struct Map {
	GList *entries;
	GDestroyNotify free_key, free_value;
};

struct entry {
	gpointer key, value;
};

struct GRegex {
	regex_t compiled;
	int captures;
	int group_of[MAX_GROUPS]; /* by capture; regexec counts the groups that do not capture too */
};

struct GMatchInfo {
	regmatch_t captures[MAX_GROUPS];
};

/* As in GLib, the program ends when memory does. */
static void *
allocate(size_t size)
{
	void *memory = calloc(1, size);

	if (memory == NULL)
		err(1, "librrd");
	return memory;
}

GList *
g_list_append(GList *list, gpointer data)
{
	GList **end = &list;

	while (*end != NULL)
		end = &(*end)->next;
	*end = allocate(sizeof(GList));
	(*end)->data = data;
	return list;
}

unsigned
g_list_length(GList *list)
{
	unsigned length = 0;

	for (; list != NULL; list = list->next)
		length++;
	return length;
}

void
g_list_free_full(GList *list, GDestroyNotify free_data)
{
	for (GList *next; list != NULL; list = next) {
		next = list->next;
		free_data(list->data);
		free(list);
	}
}

GHashTable *
map_new(GDestroyNotify free_key, GDestroyNotify free_value)
{
	GHashTable *map = allocate(sizeof(*map));

	map->free_key = free_key;
	map->free_value = free_value;
	return map;
}

static struct entry *
find(GHashTable *map, gconstpointer key)
{
	for (GList *item = map->entries; item != NULL; item = item->next)
		if (strcmp(((struct entry *)item->data)->key, key) == 0)
			return item->data;
	return NULL;
}

static void
release(GHashTable *map, struct entry *entry)
{
	if (map->free_key != NULL)
		map->free_key(entry->key);
	if (map->free_value != NULL)
		map->free_value(entry->value);
}

void
g_hash_table_insert(GHashTable *map, gpointer key, gpointer value)
{
	struct entry *entry = find(map, key);

	if (entry != NULL) {
		release(map, entry);
	} else {
		entry = allocate(sizeof(*entry));
		map->entries = g_list_append(map->entries, entry);
	}
	*entry = (struct entry){key, value};
}

gboolean
g_hash_table_lookup_extended(GHashTable *map, gconstpointer key, gpointer *stored_key, gpointer *value)
{
	struct entry *entry = find(map, key);

	if (entry != NULL && stored_key != NULL)
		*stored_key = entry->key;
	if (entry != NULL && value != NULL)
		*value = entry->value;
	return entry != NULL;
}

void
g_hash_table_destroy(GHashTable *map)
{
	for (GList *item = map->entries; item != NULL; item = item->next)
		release(map, item->data);
	g_list_free_full(map->entries, free);
	free(map);
}

gpointer
g_tree_lookup(GTree *map, gconstpointer key)
{
	struct entry *entry = find(map, key);

	return entry != NULL ? entry->value : NULL;
}

/* Every ( in librrd's patterns opens a group: none is quoted or in brackets. */
GRegex *
g_regex_new(const char *pattern, int options, int match_options, GError **error)
{
	static GError unsupported = {"not a POSIX expression"};
	GRegex *regex = allocate(sizeof(*regex));
	char *posix = allocate(strlen(pattern) + 1), *end = posix;
	int groups = 0;

	while (*pattern != '\0') {
		if ((*end++ = *pattern++) != '(' || ++groups >= MAX_GROUPS)
			continue;
		if (strncmp(pattern, "?:", 2) == 0)
			pattern += 2;
		else
			regex->group_of[++regex->captures] = groups;
	}
	if (groups >= MAX_GROUPS || regcomp(&regex->compiled, posix, REG_EXTENDED) != 0) {
		*error = &unsupported;
		free(regex);
		regex = NULL;
	}
	free(posix);
	return regex;
}

gboolean
g_regex_match(const GRegex *regex, const char *text, int options, GMatchInfo **match)
{
	regmatch_t groups[MAX_GROUPS];

	*match = allocate(sizeof(**match));
	if (regexec(&regex->compiled, text, MAX_GROUPS, groups, 0) != 0)
		return 0;
	for (int i = 0; i <= regex->captures; i++)
		(*match)->captures[i] = groups[regex->group_of[i]];
	return 1;
}

gboolean
g_match_info_fetch_pos(const GMatchInfo *match, int group, int *start, int *end)
{
	*start = match->captures[group].rm_so;
	*end = match->captures[group].rm_eo;
	return 1;
}

void
g_regex_unref(GRegex *regex)
{
	regfree(&regex->compiled);
	free(regex);
}
