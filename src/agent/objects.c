#include "agent/objects.h"

#include "agent/host.h"
#include "agent/kallsyms.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#define DELETED_MARK " (deleted)"
#define OVERLAY_FILE_SYSTEM 0x794c7630

static ObjectKind kind_of(const char *path)
{
	if (strcmp(path, "[vdso]") == 0)
		return OBJECT_VDSO;
	if (strcmp(path, OBJECT_KERNEL_PATH) == 0)
		return OBJECT_KERNEL;
	return path[0] == '/' ? OBJECT_FILE : OBJECT_NAMELESS;
}

Object *objects_find(Objects *objects, const char *path, uint64_t inode)
{
	if (!*path || strcmp(path, "//anon") == 0)
		path = "[anon]";
	size_t length = strlen(path), mark = strlen(DELETED_MARK);
	if (length > mark && strcmp(path + length - mark, DELETED_MARK) == 0)
		length -= mark;
	Object **bucket = &objects->buckets[(inode + length) % OBJECT_BUCKETS];
	for (Object *object = *bucket; object; object = object->next)
		if (object->inode == inode && strncmp(object->path, path, length) == 0 &&
		    object->path[length] == '\0')
			return object;

	Object *object = base_need(malloc(sizeof *object));
	*object = (Object){kind_of(path), base_need(strndup(path, length)), inode, .next = *bucket};
	return *bucket = object;
}

void objects_clear(Objects *objects)
{
	for (size_t i = 0; i < OBJECT_BUCKETS; i++) {
		for (Object *object; (object = objects->buckets[i]);) {
			objects->buckets[i] = object->next;
			if (object->kind == OBJECT_KERNEL)
				kallsyms_free(object->functions);
			else
				elf_functions_free(object->functions);
			elf_file_close(object->file);
			free(object->function_numbers);
			free(object->path);
			free(object);
		}
	}
}

static bool has_inode(const char *path, uint64_t inode)
{
	struct stat status;
	/* Stacked file systems put their own bits in the upper half. */
	return stat(path, &status) == 0 && (uint32_t)status.st_ino == (uint32_t)inode;
}

/* On an overlay, older kernels report the inode of the layer beneath. */
static bool inode_is_unknown(const char *path, uint64_t inode)
{
	struct statfs disk;
	return inode == 0 || (statfs(path, &disk) == 0 && disk.f_type == OVERLAY_FILE_SYSTEM);
}

/* Never a file that has replaced the mapped one: its names would be wrong. */
static ElfFile *open_mapped_file(const Object *object, int pid)
{
	AUTO_FREE char *as_process_sees = base_format("/proc/%d/root%s", pid, object->path);
	AUTO_FREE char *executable = base_format("/proc/%d/exe", pid);
	const char *paths[] = {object->path, as_process_sees, executable};
	for (size_t i = 0; object->inode && i < sizeof paths / sizeof *paths; i++)
		if (has_inode(paths[i], object->inode))
			return elf_file_open(paths[i]);
	return inode_is_unknown(object->path, object->inode) ? elf_file_open(object->path) : NULL;
}

static ElfFunctions *read_functions(const ElfFile *file)
{
	ElfFile *debug = NULL;
	if (*file->build_id && !elf_file_section(file, ".symtab")) {
		AUTO_FREE char *path = base_format("/usr/lib/debug/.build-id/%.2s/%s.debug",
						   file->build_id, file->build_id + 2);
		debug = elf_file_open(path);
	}
	bool matches = debug && strcmp(debug->build_id, file->build_id) == 0;
	ElfFunctions *functions = base_need(elf_functions_read(file, matches ? debug : NULL));
	elf_file_close(debug);
	return functions;
}

void object_load(Object *object, int pid)
{
	if (object->is_loaded)
		return;
	object->is_loaded = true;
	if (object->kind == OBJECT_KERNEL)
		object->functions = kallsyms_read();
	else if (object->kind == OBJECT_VDSO)
		object->file = elf_file_open_vdso();
	else if (object->kind == OBJECT_FILE)
		object->file = open_mapped_file(object, pid);
	if (object->file)
		object->functions = read_functions(object->file);
	host_pulse();
}

const ElfFunction *object_function(const Object *object, uint64_t offset)
{
	if (!object->functions)
		return NULL;
	if (!object->file)
		return elf_functions_find(object->functions, offset);
	return elf_functions_find_offset(object->functions, object->file, offset);
}

uint64_t object_function_start(const Object *object, const ElfFunction *function)
{
	uint64_t offset = function->address;
	if (object->file)
		elf_file_address_to_offset(object->file, function->address, &offset);
	return offset;
}

void objects_serve_symbols(const char *path)
{
	ElfFile *file = elf_file_open(path);
	if (!file)
		host_fail(FAULT_LASTING, "%s: %s", path,
			  errno == ENOEXEC ? "not an ELF file" : strerror(errno));
	ElfFunctions *functions = read_functions(file);
	for (size_t i = 0; i < functions->count; i++) {
		const ElfFunction *function = &functions->items[i];
		WireSymbol symbol = {function->name, function->address, function->size};
		host_send(&(WireMessage){WIRE_SYMBOL, .symbol = symbol});
	}
	host_send_done(functions->count);
	elf_functions_free(functions);
	elf_file_close(file);
}
