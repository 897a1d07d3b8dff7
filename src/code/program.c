#include "code/program.h"

#include "sys/file.h"

static void program_free(void *data)
{
	Program *program = data;

	g_free(program->path);
	g_free(program->name);
	elf_file_close(program->file);
	g_free(program);
}

static uint64_t code_size(const ElfFile *file)
{
	uint64_t size = 0;

	for (size_t i = 0; i < file->section_count; i++)
		if ((file->sections[i].flags & SHF_EXECINSTR) && file->sections[i].bytes)
			size += file->sections[i].size;
	for (size_t i = 0; !file->section_count && i < file->segment_count; i++)
		if (file->segments[i].type == PT_LOAD && (file->segments[i].flags & PF_X) &&
		    file->segments[i].bytes)
			size += file->segments[i].file_size;
	return size;
}

GPtrArray *programs_open(const char *folder, GError **error)
{
	g_autoptr(GPtrArray) programs = g_ptr_array_new_with_free_func(program_free);
	g_auto(GStrv) names = file_list_tree(folder, error);

	if (!names)
		return NULL;
	for (char **name = names; *name; name++) {
		g_autofree char *path = g_build_filename(folder, *name, NULL);

		if (g_file_test(path, G_FILE_TEST_IS_SYMLINK))
			continue;

		g_autoptr(ElfFile) file = elf_file_open(path);
		if (!file && errno != ENOEXEC) {
			error_set_errno(error, "cannot read %s", path);
			return NULL;
		}
		if (!file || (file->type != ET_EXEC && file->type != ET_DYN) || !code_size(file))
			continue;

		Program *program = g_new(Program, 1);
		program->path = g_steal_pointer(&path);
		program->name = g_utf8_make_valid(*name, -1);
		program->code_size = code_size(file);
		program->file = g_steal_pointer(&file);
		g_ptr_array_add(programs, program);
	}
	return g_steal_pointer(&programs);
}
