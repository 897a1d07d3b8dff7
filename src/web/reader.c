#include "web/reader.h"

#include "state/paths.h"

#include <sys/stat.h>

typedef struct {
	Store *store;
	dev_t device;
	ino_t inode;
} Reader;

static void reader_free(void *reader)
{
	store_close(((Reader *)reader)->store);
	g_free(reader);
}

static GPrivate own_reader = G_PRIVATE_INIT(reader_free);

Store *reader_store(const char *state, GError **error)
{
	g_autofree char *path = state_database(state);
	Reader *reader = g_private_get(&own_reader);
	struct stat file;

	if (stat(path, &file) != 0)
		file = (struct stat){0};
	if (!reader) {
		reader = g_new0(Reader, 1);
		g_private_set(&own_reader, reader);
	}
	if (!reader->store || reader->device != file.st_dev || reader->inode != file.st_ino) {
		store_close(reader->store);
		*reader = (Reader){store_open(state, STORE_READ, error), file.st_dev, file.st_ino};
	}
	return reader->store;
}
