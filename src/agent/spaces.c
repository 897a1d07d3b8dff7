#include "agent/spaces.h"

#include "agent/base.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Unmapping is not reported, so a compiler at run time could add mappings for ever. */
enum { MAX_MAPPINGS = 4096 };

typedef struct Space {
	int pid;
	bool is_gone;
	Mapping *mappings; /* oldest first */
	size_t count, capacity;
	struct Space *next;
} Space;

static Space *find_space(const Spaces *spaces, int pid)
{
	Space *space = spaces->buckets[(unsigned)pid % SPACE_BUCKETS];
	while (space && space->pid != pid)
		space = space->next;
	return space;
}

static Space *need_space(Spaces *spaces, int pid)
{
	Space *space = find_space(spaces, pid);
	if (!space) {
		Space **bucket = &spaces->buckets[(unsigned)pid % SPACE_BUCKETS];
		space = base_need(malloc(sizeof *space));
		*space = (Space){.pid = pid, .next = *bucket};
		*bucket = space;
	}
	space->is_gone = false;
	return space;
}

static void append(Space *space, Mapping mapping)
{
	space->mappings =
		base_grow(space->mappings, &space->capacity, space->count, sizeof mapping);
	space->mappings[space->count++] = mapping;
}

static void drop_least_useful(Space *space)
{
	size_t victim = 0;
	while (victim < space->count && space->mappings[victim].object->kind != OBJECT_NAMELESS)
		victim++;
	if (victim == space->count)
		victim = 0;
	memmove(space->mappings + victim, space->mappings + victim + 1,
		(--space->count - victim) * sizeof(Mapping));
}

void spaces_map(Spaces *spaces, int pid, Mapping mapping)
{
	Space *space = need_space(spaces, pid);
	size_t kept = 0;
	for (size_t i = 0; i < space->count; i++)
		if (space->mappings[i].start < mapping.start ||
		    space->mappings[i].end > mapping.end)
			space->mappings[kept++] = space->mappings[i];
	space->count = kept;
	if (space->count == MAX_MAPPINGS)
		drop_least_useful(space);
	append(space, mapping);
}

void spaces_fork(Spaces *spaces, int parent, int child)
{
	if (parent == child)
		return; /* a new thread */
	const Space *from = find_space(spaces, parent);
	Space *to = need_space(spaces, child);
	to->count = 0;
	for (size_t i = 0; from && i < from->count; i++)
		append(to, from->mappings[i]);
}

static char *next_field(char *line)
{
	line += strcspn(line, " ");
	return line + strspn(line, " ");
}

void spaces_read_process(Spaces *spaces, Objects *objects, int pid)
{
	AUTO_FREE char *maps_path = base_format("/proc/%d/maps", pid);
	FILE *maps = fopen(maps_path, "re");
	if (!maps)
		return;
	AUTO_FREE char *line = NULL;
	size_t capacity = 0;
	while (getline(&line, &capacity, maps) > 0) {
		/* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
		line[strcspn(line, "\n")] = '\0';
		char *permissions = next_field(line), *offset = next_field(permissions);
		char *inode = next_field(next_field(offset)), *dash;
		if (!*inode || permissions[2] != 'x')
			continue;
		Mapping mapping = {.start = strtoull(line, &dash, 16)};
		mapping.end = strtoull(dash + 1, NULL, 16);
		mapping.file_offset = strtoull(offset, NULL, 16);
		mapping.object =
			objects_find(objects, next_field(inode), strtoull(inode, NULL, 10));
		spaces_map(spaces, pid, mapping);
	}
	fclose(maps);
}

const Mapping *spaces_find(const Spaces *spaces, int pid, uint64_t address)
{
	const Space *space = find_space(spaces, pid);
	for (size_t i = space ? space->count : 0; i-- > 0;)
		if (address >= space->mappings[i].start && address < space->mappings[i].end)
			return &space->mappings[i];
	return NULL;
}

static void unlink_space(Space **link)
{
	Space *space = *link;
	*link = space->next;
	free(space->mappings);
	free(space);
}

void spaces_sweep(Spaces *spaces)
{
	for (size_t i = 0; i < SPACE_BUCKETS; i++) {
		for (Space **link = &spaces->buckets[i]; *link;) {
			Space *space = *link;
			if (space->is_gone) {
				unlink_space(link);
				continue;
			}
			space->is_gone =
				space->pid > 0 && kill(space->pid, 0) < 0 && errno == ESRCH;
			link = &space->next;
		}
	}
}

void spaces_clear(Spaces *spaces)
{
	for (size_t i = 0; i < SPACE_BUCKETS; i++)
		while (spaces->buckets[i])
			unlink_space(&spaces->buckets[i]);
}
