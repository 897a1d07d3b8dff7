#include "board/stage.h"

#include "board/transfer.h"
#include "sys/file.h"

#include <string.h>

#define MEMO_VERSION "1"

enum { KEY_LENGTH = 64, MEMO_LIMIT = 256 };

static bool place(BoardSession *session, const char *source, const char *name, GError **error)
{
	WireMessage answer;

	return link_ask(session->link, &(WireMessage){WIRE_PLACE, .place = {source, name}},
			WIRE_DONE, &answer, error);
}

static bool stage_payload(BoardSession *session, const RunRequest *request, GError **error)
{
	g_autofree char *folder = g_canonicalize_filename(request->payload, NULL);

	if (session->spec->kind == BOARD_LOCAL && !session->holder)
		return place(session, folder, "", error);
	g_autofree char *key =
		g_compute_checksum_for_string(G_CHECKSUM_SHA256, request->payload_key, -1);
	g_auto(Transfer) transfer = {0};
	return transfer_open(&transfer, folder, false, error) &&
	       transfer_deliver(&transfer, key, session->link, error) &&
	       place(session, key, "", error);
}

/* A memo holds "VERSION STAMP CHECKSUM". Losing one only costs time, so its errors are ignored. */
static char *remembered_checksum(const Transfer *transfer, const char *stamp, const char *folder,
				 Link *link, GError **error)
{
	if (!folder)
		return transfer_checksum(transfer, link, error);
	g_autofree char *name =
		g_compute_checksum_for_string(G_CHECKSUM_SHA256, transfer->root, -1);
	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_autofree char *start = g_strconcat(MEMO_VERSION " ", stamp, " ", NULL);
	g_autofree char *memo = file_read(path, MEMO_LIMIT, NULL, NULL);
	if (memo && g_str_has_prefix(memo, start) && strlen(memo) == strlen(start) + KEY_LENGTH)
		return g_strdup(memo + strlen(start));

	char *checksum = transfer_checksum(transfer, link, error);
	g_autofree char *fresh = g_strconcat(start, checksum, NULL);
	if (checksum && file_make_folder(folder, NULL))
		file_write_atomic(path, fresh, strlen(fresh), NULL);
	return checksum;
}

/* Even on the local board an input is a copy, so that a benchmark cannot harm the original. */
static bool stage_input(BoardSession *session, const char *path, const char *checksum_folder,
			GError **error)
{
	g_auto(Transfer) transfer = {0};

	if (!transfer_open(&transfer, path, true, error))
		return false;
	g_autofree char *stamp = transfer_stamp(&transfer);
	g_autofree char *name = g_path_get_basename(path);
	char *key = g_hash_table_lookup(session->input_keys, stamp);
	if (!key) {
		key = remembered_checksum(&transfer, stamp, checksum_folder, session->link, error);
		if (!key)
			return false;
		g_hash_table_insert(session->input_keys, g_steal_pointer(&stamp), key);
	}
	return transfer_deliver(&transfer, key, session->link, error) &&
	       place(session, key, name, error);
}

bool stage_run(BoardSession *session, const RunRequest *request, GError **error)
{
	if (!stage_payload(session, request, error))
		return false;
	for (char **input = request->spec->inputs; input && *input; input++)
		if (!stage_input(session, *input, request->checksum_folder, error))
			return false;
	return true;
}
