#include "agent/machine.h"

#include "agent/host.h"
#include "wire/names.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>
#include <unistd.h>

#define CPU_FOLDER "/sys/devices/system/cpu"

enum { ZERO_CELSIUS_MILLIKELVIN = 273150, MAX_THERMAL_ZONES = 16 };

static cpu_set_t run_cpus;
static char *former_governors[CPU_SETSIZE];

const char *machine_node(void)
{
	static struct utsname names;
	const char *node = getenv("SLURMD_NODENAME");
	if (node && *node)
		return node;
	uname(&names);
	return names.nodename;
}

void machine_online_cpus(cpu_set_t *cpus)
{
	AUTO_FREE char *list = base_read_line(CPU_FOLDER "/online");
	if (!list || !wire_parse_cpus(list, cpus))
		sched_getaffinity(0, sizeof *cpus, cpus);
}

void machine_pin(const char *list)
{
	cpu_set_t allowed, granted, others;
	CPU_ZERO(&allowed);
	sched_getaffinity(0, sizeof allowed, &allowed);
	run_cpus = allowed;
	if (!*list)
		return;
	if (!wire_parse_cpus(list, &run_cpus) ||
	    sched_setaffinity(0, sizeof run_cpus, &run_cpus) < 0 ||
	    sched_getaffinity(0, sizeof granted, &granted) < 0 || !CPU_EQUAL(&granted, &run_cpus))
		host_fail(FAULT_LASTING,
			  "cannot pin to processors %s: not all of them are online and allowed; "
			  "change \"cpus\"",
			  list);
	CPU_AND(&others, &allowed, &run_cpus);
	CPU_XOR(&others, &allowed, &others);
	if (CPU_COUNT(&others) > 0)
		sched_setaffinity(0, sizeof others, &others);
}

const cpu_set_t *machine_run_cpus(void)
{
	return &run_cpus;
}

bool machine_has_tickless(const cpu_set_t *cpus)
{
	AUTO_FREE char *list = base_read_line(CPU_FOLDER "/nohz_full");
	cpu_set_t tickless;
	if (!list || !wire_parse_cpus(list, &tickless))
		return false;
	CPU_AND(&tickless, &tickless, cpus);
	return CPU_COUNT(&tickless) > 0;
}

/* The processors that the kernel's command line keeps free, as it lists them; or NULL. */
static char *list_isolated(void)
{
	static const char *const paths[] = {CPU_FOLDER "/isolated", CPU_FOLDER "/nohz_full"};
	for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
		char *list = base_read_line(paths[i]);
		cpu_set_t cpus;
		if (list && wire_parse_cpus(list, &cpus))
			return list;
		free(list);
	}
	return NULL;
}

static char *governor_path(int cpu)
{
	return base_format(CPU_FOLDER "/cpu%d/cpufreq/scaling_governor", cpu);
}

static bool write_governor(int cpu, const char *governor)
{
	AUTO_FREE char *path = governor_path(cpu);
	int fd = open(path, O_WRONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	bool written = base_write_all(fd, governor, strlen(governor));
	close(fd);
	return written;
}

void machine_set_governor(const char *governor)
{
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (!CPU_ISSET(cpu, &run_cpus))
			continue;
		AUTO_FREE char *path = governor_path(cpu);
		AUTO_FREE char *former = base_read_line(path);
		if (!former)
			host_fail(FAULT_LASTING,
				  "processor %d has no governor; remove \"governor\"", cpu);
		if (strcmp(former, governor) == 0)
			continue;
		former_governors[cpu] = base_need(strdup(former));
		if (!write_governor(cpu, governor))
			host_fail_errno("cannot write \"%s\" to %s", governor, path);
	}
}

void machine_restore(void)
{
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
		if (former_governors[cpu])
			write_governor(cpu, former_governors[cpu]);
}

static uint64_t read_cpu_number(int cpu, const char *name)
{
	AUTO_FREE char *path = base_format(CPU_FOLDER "/cpu%d/%s", cpu, name);
	long long number;
	return base_read_number(path, &number) ? (uint64_t)number : WIRE_UNKNOWN;
}

static uint64_t hottest_zone(void)
{
	uint64_t hottest = WIRE_UNKNOWN;
	for (int zone = 0; zone < MAX_THERMAL_ZONES; zone++) {
		AUTO_FREE char *path = base_format("/sys/class/thermal/thermal_zone%d/temp", zone);
		AUTO_FREE char *type_path =
			base_format("/sys/class/thermal/thermal_zone%d/type", zone);
		AUTO_FREE char *type = base_read_line(type_path);
		if (!type)
			break;
		long long millidegrees;
		/* On Jetson boards this zone is no sensor: it always reads 100 degrees. */
		if (strcmp(type, "PMIC-Die") == 0 || !base_read_number(path, &millidegrees) ||
		    millidegrees < -ZERO_CELSIUS_MILLIKELVIN)
			continue;
		uint64_t temperature = millidegrees + ZERO_CELSIUS_MILLIKELVIN;
		if (hottest == WIRE_UNKNOWN || temperature > hottest)
			hottest = temperature;
	}
	return hottest;
}

static uint64_t read_boost(void)
{
	long long flag;
	if (base_read_number(CPU_FOLDER "/cpufreq/boost", &flag))
		return flag != 0;
	if (base_read_number(CPU_FOLDER "/intel_pstate/no_turbo", &flag))
		return flag == 0;
	return WIRE_UNKNOWN;
}

static uint64_t read_firmware_flags(void)
{
	AUTO_FREE char *flags =
		base_read_line("/sys/devices/platform/soc/soc:firmware/get_throttled");
	return flags ? strtoull(flags, NULL, 16) : 0;
}

void machine_serve_describe(void)
{
	int cpu = 0;
	while (cpu < CPU_SETSIZE - 1 && !CPU_ISSET(cpu, &run_cpus))
		cpu++;
	struct utsname names;
	struct sysinfo system;
	cpu_set_t online;
	uname(&names);
	sysinfo(&system);
	machine_online_cpus(&online);
	AUTO_FREE char *path = governor_path(cpu);
	AUTO_FREE char *governor = base_read_line(path);
	AUTO_FREE char *isolated = list_isolated();
	uint64_t frequency = read_cpu_number(cpu, "cpufreq/cpuinfo_cur_freq");
	if (frequency == WIRE_UNKNOWN)
		frequency = read_cpu_number(cpu, "cpufreq/scaling_cur_freq");

	WireEnvironment environment = {
		.node = machine_node(),
		.architecture = names.machine,
		.kernel = names.release,
		.governor = governor,
		.frequency_khz = frequency,
		.frequency_cap_khz = read_cpu_number(cpu, "cpufreq/scaling_max_freq"),
		.temperature_millikelvin = hottest_zone(),
		.heat_events = read_cpu_number(cpu, "thermal_throttle/core_throttle_count"),
		.load_thousandths = (uint64_t)system.loads[0] * 1000 >> SI_LOAD_SHIFT,
		.processors = CPU_COUNT(&online),
		.boost = read_boost(),
		.isolated = isolated,
		.is_tickless = machine_has_tickless(&run_cpus),
		.firmware_flags = read_firmware_flags(),
	};
	host_send(&(WireMessage){WIRE_ENVIRONMENT, .environment = environment});
}
