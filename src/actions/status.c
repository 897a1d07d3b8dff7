#include "actions/status.h"

#include "scheduler/spawn.h"
#include "state/locks.h"
#include "store/outbox.h"
#include "store/status.h"

enum { MOST_MESSAGES = 20 };

json_t *status_gather(Store *store, const char *state)
{
	bool has_daemon = state_has_daemon(state);
	json_t *entry;
	size_t i;

	json_t *status = store_status(store);
	json_object_set_new(status, "outbox", store_outbox(store, MOST_MESSAGES));
	json_object_set_new(status, "daemon", json_boolean(has_daemon));
	json_array_foreach (json_object_get(status, "hunts"), i, entry) {
		bool is_served = state_has_waiter(state, json_get_integer(entry, "id")) ||
				 (has_daemon && !json_get_flag(entry, "attached"));

		json_object_set_new(entry, "served", json_boolean(is_served));
	}
	json_array_foreach (json_object_get(status, "work"), i, entry) {
		pid_t pid = spawn_find(state, json_get_integer(entry, "id"));

		json_object_set_new(entry, "pid", pid ? json_integer(pid) : json_null());
	}
	return status;
}
