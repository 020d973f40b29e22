/*
 * The little of GLib that librrd uses, on the C library alone: a list, a map
 * from strings, and regular expressions. GLib itself would go onto every node.
 */
#ifndef GLIB_H
#define GLIB_H

#include <limits.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define GLIB_CHECK_VERSION(major, minor, micro) 1
#define GINT_TO_POINTER(i) ((gpointer)(intptr_t)(i))
#define GPOINTER_TO_INT(p) ((int)(intptr_t)(p))
#define g_free free
#define g_strdup strdup

typedef int gboolean, gint;
typedef void *gpointer;
typedef const void *gconstpointer;
typedef void (*GDestroyNotify)(gpointer);

typedef struct GList {
	gpointer data;
	struct GList *next;
} GList;

#define g_list_next(list) ((list)->next)
GList *g_list_append(GList *list, gpointer data);
unsigned g_list_length(GList *list);
void g_list_free_full(GList *list, GDestroyNotify free_data);

/* All of librrd's keys are strings, so its hash and comparison functions go unused. */
typedef struct Map GHashTable, GTree;

#define g_hash_table_new_full(hash, equal, free_key, free_value) map_new(free_key, free_value)
#define g_tree_new_full(compare, data, free_key, free_value) map_new(free_key, free_value)
#define g_tree_insert g_hash_table_insert
GHashTable *map_new(GDestroyNotify free_key, GDestroyNotify free_value);
void g_hash_table_insert(GHashTable *map, gpointer key, gpointer value);
gboolean g_hash_table_lookup_extended(GHashTable *map, gconstpointer key, gpointer *stored_key, gpointer *value);
void g_hash_table_destroy(GHashTable *map);
gpointer g_tree_lookup(GTree *map, gconstpointer key);

/* Patterns are POSIX extended ones, which may also have groups that do not capture: (?:...). */
typedef struct GRegex GRegex;
typedef struct GMatchInfo GMatchInfo;
typedef struct {
	const char *message;
} GError;

#define G_REGEX_EXTENDED 0
#define g_match_info_free free
GRegex *g_regex_new(const char *pattern, int options, int match_options, GError **error);
gboolean g_regex_match(const GRegex *regex, const char *text, int options, GMatchInfo **match);
gboolean g_match_info_fetch_pos(const GMatchInfo *match, int group, int *start, int *end);
void g_regex_unref(GRegex *regex);

#endif
