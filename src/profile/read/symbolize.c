#include "profile/symbolize.h"

#include "code/symbolizer.h"
#include "profile/read/kallsyms.h"

#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#define NOTABLE_SHARE 0.01

typedef struct {
	bool tried;
	Kallsyms *symbols;
	uint64_t shift; /* from the recording's addresses to those of the list */
} KernelList;

typedef struct {
	Profile *profile;
	ProfileSymbolSources sources;
	Symbolizer *symbolizer;
	SymbolFile **files; /* by object index, once looked for */
	bool recorded_here;
	KernelList image, modules;
} Resolver;

static bool is_kernel_module(const ProfileObject *object)
{
	return g_str_has_suffix(object->name, ".ko") || strstr(object->name, ".ko.");
}

static bool is_kernel(const ProfileObject *object)
{
	return g_str_equal(object->path, PROFILE_KERNEL) || is_kernel_module(object);
}

static bool is_running_kernel(const Resolver *resolver)
{
	const Profile *profile = resolver->profile;
	g_autofree char *running = kallsyms_running_build_id();
	struct utsname system;

	for (unsigned i = 0; running && i < profile->objects->len; i++) {
		const ProfileObject *object = profile->objects->pdata[i];

		/* Without the place of its text, addresses from an earlier boot mean nothing. */
		if (g_str_equal(object->path, PROFILE_KERNEL) && object->build_id[0])
			return g_str_has_prefix(object->build_id, running) &&
			       profile->origin.kernel_text != 0;
	}
	return resolver->recorded_here && profile->origin.kernel_text != 0 && uname(&system) == 0 &&
	       g_str_equal(system.release, profile->origin.kernel_release);
}

static void load_list(const Resolver *resolver, KernelList *list)
{
	uint64_t text = resolver->profile->origin.kernel_text;

	list->tried = true;
	if (resolver->sources.kallsyms)
		list->symbols = kallsyms_read(resolver->sources.kallsyms);
	else if (is_running_kernel(resolver))
		list->symbols = list == &resolver->image ? kallsyms_read_running()
							 : kallsyms_read(KALLSYMS_PATH);
	if (list->symbols && text != 0 && kallsyms_text(list->symbols) != 0)
		list->shift = kallsyms_text(list->symbols) - text;
}

static const char *kernel_function(Resolver *resolver, const ProfileLocation *location)
{
	bool in_module = is_kernel_module(location->function->object);
	KernelList *list = in_module ? &resolver->modules : &resolver->image;

	if (!list->tried)
		load_list(resolver, list);
	/* Modules do not move with the kernel, so only the same boot's list knows them. */
	if (!list->symbols || (in_module && list->shift != 0))
		return NULL;
	return kallsyms_find(list->symbols, location->offset + list->shift);
}

/* A perf.data that is cut short has lost its build ids and the name of its host. */
static bool ran_here(const Resolver *resolver, const ProfileObject *object)
{
	struct stat status;

	if (resolver->profile->origin.host[0] || object->inode == 0)
		return resolver->recorded_here;
	return stat(object->path, &status) == 0 && status.st_ino == object->inode;
}

static const char *object_function(Resolver *resolver, const ProfileLocation *location)
{
	const ProfileObject *object = location->function->object;
	SymbolFile **file = &resolver->files[object->index];
	bool is_file = object->path[0] && object->path[0] != '[';

	if (!is_file && !g_str_equal(object->path, "[vdso]"))
		return NULL;
	if (!*file && !object->build_id[0] && !(resolver->sources.root && is_file) &&
	    !ran_here(resolver, object))
		return NULL;
	if (!*file)
		*file = symbolizer_open(resolver->symbolizer, object->path, object->build_id);
	return symbol_file_function(*file, location->offset);
}

static void resolve(Resolver *resolver, const ProfileLocation *location)
{
	const ProfileObject *object = location->function->object;

	if (profile_function_is_named(location->function) || location->offset == PROFILE_NO_OFFSET)
		return;
	const char *name = is_kernel(object) ? kernel_function(resolver, location)
					     : object_function(resolver, location);
	if (name)
		profile_set_function(resolver->profile, location,
				     profile_function(resolver->profile, object, name, NULL, 0));
}

static char *advise(const Resolver *resolver, const ProfileObject *object)
{
	const SymbolFile *file = resolver->files[object->index];

	if (is_kernel(object))
		return g_strdup("kernel symbols need that kernel running and readable (root, or "
				"sysctl kernel.kptr_restrict=0), or a copy of its /proc/kallsyms "
				"given with --kallsyms");
	if (file)
		return symbol_file_advice(file);
	if (object->path[0] && object->path[0] != '[')
		return g_strdup("put the same build, with its symbols, in a folder and give that "
				"with --symbol-root");
	return NULL;
}

/* By object index: the greatest share of an event that is unresolved though it has an offset. */
static double *unresolved_shares(const Profile *profile)
{
	double *greatest = g_new0(double, profile->objects->len);

	for (unsigned i = 0; i < profile->events->len; i++) {
		const ProfileEvent *event = profile->events->pdata[i];
		g_autofree double *shares = g_new0(double, profile->objects->len);

		for (unsigned j = 0; j < event->samples->len; j++) {
			const ProfileSample *sample =
				&g_array_index(event->samples, ProfileSample, j);
			const ProfileLocation *location = sample->stack->location;
			unsigned object = location->function->object->index;

			if (profile_function_is_named(location->function) ||
			    location->offset == PROFILE_NO_OFFSET)
				continue;
			shares[object] +=
				(double)sample->cost.weight / (double)MAX(event->total.weight, 1);
			greatest[object] = MAX(greatest[object], shares[object]);
		}
	}
	return greatest;
}

/* Objects with the same remedy share a sentence. */
static void add_advice(const Resolver *resolver, GPtrArray *advice)
{
	const Profile *profile = resolver->profile;
	g_autofree double *shares = unresolved_shares(profile);
	g_autoptr(GPtrArray) remedies = g_ptr_array_new_with_free_func(g_free);
	g_autoptr(GPtrArray) subjects = g_ptr_array_new();

	for (unsigned i = 0; i < profile->objects->len; i++) {
		const ProfileObject *object = profile->objects->pdata[i];
		g_autofree char *remedy =
			shares[i] >= NOTABLE_SHARE ? advise(resolver, object) : NULL;
		unsigned at = remedies->len;

		if (!remedy)
			continue;
		if (!g_ptr_array_find_with_equal_func(remedies, remedy, g_str_equal, &at)) {
			g_ptr_array_add(remedies, g_steal_pointer(&remedy));
			g_ptr_array_add(subjects, g_string_new(NULL));
		}
		GString *subject = subjects->pdata[at];
		g_string_append_printf(subject, "%s%s (%.0f%%)", subject->len > 0 ? ", " : "",
				       object->name, 100 * shares[i]);
	}
	for (unsigned i = 0; i < remedies->len; i++) {
		g_autofree char *subject = g_string_free(subjects->pdata[i], FALSE);

		g_ptr_array_add(advice, g_strdup_printf("no symbols for %s: %s", subject,
							(const char *)remedies->pdata[i]));
	}
}

void profile_symbolize(Profile *profile, const ProfileSymbolSources *sources, GPtrArray *advice)
{
	g_autoptr(Symbolizer) symbolizer = symbolizer_new(sources ? sources->root : NULL);
	g_autofree SymbolFile **files = g_new0(SymbolFile *, profile->objects->len);
	Resolver resolver = {
		.profile = profile,
		.sources = sources ? *sources : (ProfileSymbolSources){0},
		.symbolizer = symbolizer,
		.files = files,
		.recorded_here = g_str_equal(profile->origin.host, g_get_host_name()),
	};

	for (unsigned i = 0; i < profile->locations->len; i++)
		resolve(&resolver, profile->locations->pdata[i]);
	if (advice)
		add_advice(&resolver, advice);
	kallsyms_free(resolver.image.symbols);
	kallsyms_free(resolver.modules.symbols);
}
