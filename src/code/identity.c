#include "code/identity.h"

#include "code/elf_parts.h"
#include "sys/file.h"
#include "sys/text.h"

#include <sys/stat.h>

#define IDENTITY_VERSION "payload 1"
#define DIFFERENCE_LIMIT 10

static int compare_keys(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
	return strcmp(a, b);
}

static void free_parts(void *parts)
{
	g_tree_unref(parts);
}

static void set_part(GTree *parts, const char *name, char *value)
{
	g_tree_insert(parts, g_strdup(name), value);
}

static bool describe_file(GTree *parts, const char *path, GError **error)
{
	g_autoptr(ElfFile) elf = elf_file_open(path);

	if (elf) {
		elf_parts_describe(elf, parts);
		return true;
	}
	if (errno != ENOEXEC)
		return error_set_errno(error, "cannot read %s", path);

	char *checksum = file_checksum(path, error);
	if (checksum)
		set_part(parts, "the content", checksum);
	return checksum != NULL;
}

static bool describe_entry(GTree *parts, const char *path, const struct stat *status,
			   GError **error)
{
	set_part(parts, "the kind of file", g_strdup_printf("%o", status->st_mode & S_IFMT));
	if (S_ISLNK(status->st_mode)) {
		char *target = g_file_read_link(path, NULL);

		if (!target)
			return error_set_errno(error, "cannot read the link %s", path);
		set_part(parts, "the link's target", target);
		return true;
	}
	set_part(parts, "the mode", g_strdup_printf("%o", status->st_mode & ACCESSPERMS));
	return !S_ISREG(status->st_mode) || describe_file(parts, path, error);
}

static bool describe_folder(GTree *entries, const char *root, const char *relative, GError **error)
{
	g_autofree char *folder = g_build_filename(root, relative, NULL);
	g_auto(GStrv) names = file_list(folder, error);

	if (!names)
		return false;
	for (char **name = names; *name; name++) {
		g_autofree char *path = g_build_filename(folder, *name, NULL);
		char *key = g_build_filename(relative, *name, NULL);
		GTree *parts = g_tree_new_full(compare_keys, NULL, g_free, g_free);
		struct stat status;

		g_tree_insert(entries, key, parts);
		if (lstat(path, &status) < 0)
			return error_set_errno(error, "cannot read %s", path);
		if (!describe_entry(parts, path, &status, error))
			return false;
		if (S_ISDIR(status.st_mode) && !describe_folder(entries, root, key, error))
			return false;
	}
	return true;
}

/* Maps each path to its parts, and each part's name to a text that stands for its content. */
static GTree *describe_payload(const char *folder, GError **error)
{
	g_autoptr(GTree) entries = g_tree_new_full(compare_keys, NULL, g_free, free_parts);

	return describe_folder(entries, folder, "", error) ? g_steal_pointer(&entries) : NULL;
}

static void add_text(GChecksum *checksum, const char *text)
{
	g_checksum_update(checksum, (const guchar *)text, strlen(text) + 1);
}

char *payload_identity(const char *folder, GError **error)
{
	g_autoptr(GTree) entries = describe_payload(folder, error);
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);

	if (!entries)
		return NULL;
	add_text(checksum, IDENTITY_VERSION);
	for (GTreeNode *entry = g_tree_node_first(entries); entry;
	     entry = g_tree_node_next(entry)) {
		add_text(checksum, g_tree_node_key(entry));
		for (GTreeNode *part = g_tree_node_first(g_tree_node_value(entry)); part;
		     part = g_tree_node_next(part)) {
			add_text(checksum, g_tree_node_key(part));
			add_text(checksum, g_tree_node_value(part));
		}
		add_text(checksum, "");
	}
	return g_strdup(g_checksum_get_string(checksum));
}

bool payload_identity_is_empty(const char *identity)
{
	g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);

	add_text(checksum, IDENTITY_VERSION);
	return g_str_equal(identity, g_checksum_get_string(checksum));
}

static void add_difference(GPtrArray *phrases, const char *path, const char *part, const char *how)
{
	g_autofree char *phrase =
		g_strdup_printf("%s: %s%s%s", path, part ? part : "", part ? " " : "", how);

	g_ptr_array_add(phrases, text_clean_line(phrase, 0));
}

static void compare_parts(GPtrArray *phrases, const char *path, GTree *first, GTree *second)
{
	for (GTreeNode *part = g_tree_node_first(first); part; part = g_tree_node_next(part)) {
		const char *name = g_tree_node_key(part);
		const char *other = g_tree_lookup(second, name);

		if (!other)
			add_difference(phrases, path, name, "is only in the first build");
		else if (strcmp(other, g_tree_node_value(part)))
			add_difference(phrases, path, name, "differs");
	}
	for (GTreeNode *part = g_tree_node_first(second); part; part = g_tree_node_next(part))
		if (!g_tree_lookup(first, g_tree_node_key(part)))
			add_difference(phrases, path, g_tree_node_key(part),
				       "is only in the second build");
}

char **payload_differences(const char *first, const char *second, GError **error)
{
	g_autoptr(GTree) one = describe_payload(first, error);
	g_autoptr(GTree) two = one ? describe_payload(second, error) : NULL;

	if (!two)
		return NULL;

	GPtrArray *phrases = g_ptr_array_new_with_free_func(g_free);
	for (GTreeNode *entry = g_tree_node_first(one); entry; entry = g_tree_node_next(entry)) {
		const char *path = g_tree_node_key(entry);
		GTree *other = g_tree_lookup(two, path);

		if (other)
			compare_parts(phrases, path, g_tree_node_value(entry), other);
		else
			add_difference(phrases, path, NULL, "only in the first build");
	}
	for (GTreeNode *entry = g_tree_node_first(two); entry; entry = g_tree_node_next(entry))
		if (!g_tree_lookup(one, g_tree_node_key(entry)))
			add_difference(phrases, g_tree_node_key(entry), NULL,
				       "only in the second build");

	if (phrases->len > DIFFERENCE_LIMIT) {
		char *rest = g_strdup_printf("and %u more", phrases->len - DIFFERENCE_LIMIT);

		g_ptr_array_set_size(phrases, DIFFERENCE_LIMIT);
		g_ptr_array_add(phrases, rest);
	}
	g_ptr_array_add(phrases, NULL);
	return (char **)g_ptr_array_free(phrases, false);
}
