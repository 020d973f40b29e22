/*
 * A gmond module for what an admin asks of a netbooted node: which image it
 * runs, what diskprep made of its disk, and how hot it is.
 */
#include <sys/param.h>
#include <sys/sysctl.h>

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <gm_metric.h>

#define IMAGE_FILE	"/etc/muster-image"
#define DISKPREP_FILE	"/etc/muster/diskprep.status"
#define THERMAL_ZONES	16

enum { IMAGE, DISK_LAYOUT, DISK_STATE, TEMPERATURE };

mmodule muster_module;

static Ganglia_25metric metrics[] = {
	[IMAGE] = {0, "muster_image", 120, GANGLIA_VALUE_STRING, "", "zero", "%s",
	    UDP_HEADER_SIZE + MAX_G_STRING_SIZE, "The image that the node booted"},
	[DISK_LAYOUT] = {0, "muster_disk_layout", 120, GANGLIA_VALUE_STRING, "", "zero", "%s",
	    UDP_HEADER_SIZE + MAX_G_STRING_SIZE, "The version of the disk layout"},
	[DISK_STATE] = {0, "muster_disk_state", 120, GANGLIA_VALUE_STRING, "", "zero", "%s",
	    UDP_HEADER_SIZE + MAX_G_STRING_SIZE, "What diskprep did at boot"},
	[TEMPERATURE] = {0, "muster_temperature", 120, GANGLIA_VALUE_FLOAT, "Celsius", "both", "%.1f",
	    UDP_HEADER_SIZE + 8, "The hottest CPU or thermal zone"},
	{0, NULL}
};

/* The rest of the file's first line that starts with prefix, or "none". */
static g_val_t
read_line(const char *path, const char *prefix)
{
	g_val_t value = {.str = "none"};
	size_t skip = strlen(prefix);
	char line[1024];
	FILE *file;

	if ((file = fopen(path, "r")) == NULL)
		return value;
	while (fgets(line, sizeof(line), file) != NULL) {
		line[strcspn(line, "\r\n")] = '\0';
		if (strncmp(line, prefix, skip) == 0 && line[skip] != '\0') {
			strlcpy(value.str, line + skip, sizeof(value.str));
			break;
		}
	}
	fclose(file);

	/* Collectors put values in XML unescaped, so one bad byte would hide the whole cluster. */
	for (char *c = value.str; *c != '\0'; c++)
		if (!isascii(*c) || !isprint(*c) || strchr("\"&<>", *c) != NULL)
			*c = '_';
	return value;
}

/* The highest reading of the sensors PREFIX0.temperature and up, or NAN. */
static float
hottest(const char *prefix, long count)
{
	float celsius = NAN;

	for (long i = 0; i < count; i++) {
		char name[64];
		int decikelvin;
		size_t size = sizeof(decikelvin);

		snprintf(name, sizeof(name), "%s%ld.temperature", prefix, i);
		/* A failed read shows as -1. */
		if (sysctlbyname(name, &decikelvin, &size, NULL, 0) == 0 && decikelvin > 0)
			celsius = fmaxf(celsius, (decikelvin - 2731) / 10.0f);
	}
	return celsius;
}

static float
temperature(void)
{
	return fmaxf(hottest("dev.cpu.", sysconf(_SC_NPROCESSORS_CONF)),
	    hottest("hw.acpi.thermal.tz", THERMAL_ZONES));
}

static g_val_t
measure(int metric)
{
	static float last_temperature;
	float celsius;

	switch (metric) {
	case IMAGE:
		return read_line(IMAGE_FILE, "");
	case DISK_LAYOUT:
		return read_line(DISKPREP_FILE, "version=");
	case DISK_STATE:
		return read_line(DISKPREP_FILE, "state=");
	default:
		if (!isnan(celsius = temperature()))
			last_temperature = celsius;
		return (g_val_t){.f = last_temperature};
	}
}

static int
start(apr_pool_t *pool)
{
	if (isnan(temperature()))
		metrics[TEMPERATURE].name = NULL;
	for (Ganglia_25metric *metric = metrics; metric->name != NULL; metric++) {
		MMETRIC_INIT_METADATA(metric, pool);
		MMETRIC_ADD_METADATA(metric, MGROUP, "muster");
	}
	return 0;
}

static void
stop(void)
{
}

mmodule muster_module = {STD_MMODULE_STUFF, start, stop, metrics, measure};
