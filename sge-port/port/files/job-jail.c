/*
 * usage: job-jail SHEPHERD [ARGUMENT...]
 *
 * Run as root in a task's spool directory. It joins the job's jail, making it if need be, and becomes the shepherd,
 * with the jail's id in SGE_JOB_JID. All of a job's tasks on a node share one jail, which lasts as long as one of their
 * shepherds does: a detached process waits for each, and clears up.
 *
 * Each jail has a directory under JAILS with: root, where the node's file systems are mounted again; private, a link to
 * the directory that holds its /tmp and /var/tmp; cpus; and a file shepherd.PID for each task. muster's script of the
 * same name, for images without this program, keeps the same files under the same lock.
 */
#include <sys/param.h>
#include <sys/cpuset.h>
#include <sys/event.h>
#include <sys/jail.h>
#include <sys/mount.h>
#include <sys/rctl.h>
#include <sys/stat.h>
#include <sys/sysctl.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <jail.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <stringlist.h>
#include <syslog.h>
#include <unistd.h>

#include "jail-plan.h"

#define PROCESSES_PER_SLOT 512LL
/* Grid Engine's own processes in the jail must not use up the job's memory. */
#define HELPERS_VMEM (64LL << 20)
#define HELPERS_RSS (16LL << 20)

#define MEMBER "shepherd."

static struct job job;
static bool is_watcher;

/* Status 7, "before prolog", puts the queue in error and has the job started elsewhere; a job never runs outside its jail. */
static _Noreturn void
refuse(const char *step, const char *cause)
{
	FILE *file;

	if (is_watcher) {
		syslog(LOG_ERR, "cannot remove jail %s: %s: %s", job.jail, step, cause);
		exit(1);
	}
	if ((file = fopen("error", "a")) != NULL)
		fprintf(file, "job-shepherd: cannot make jail %s: %s: %s\n", job.jail, step, cause);
	if ((file = fopen("exit_status", "w")) != NULL)
		fputs("7\n", file);
	exit(7);
}

static int
check(int result, const char *step)
{
	if (result < 0)
		refuse(step, strerror(errno));
	return result;
}

/* The program is soon over, so these strings are never freed. */
static char * __printflike(1, 2)
text(const char *format, ...)
{
	va_list arguments;
	char *result;

	va_start(arguments, format);
	check(vasprintf(&result, format, arguments), "asprintf");
	va_end(arguments);
	return result;
}

static void
make_directory(const char *path, mode_t mode)
{
	if (mkdir(path, mode) < 0 && errno != EEXIST)
		refuse(path, strerror(errno));
	if (mode & S_ISTXT)
		check(chmod(path, mode), path);
}

static void
write_file(const char *path, const char *content)
{
	int file = check(open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644), path);

	check(dprintf(file, "%s", content), path);
	close(file);
}

/* Gives the names in a directory, and none if it cannot be read. */
static StringList *
list(const char *path)
{
	StringList *names = sl_init();
	DIR *directory = opendir(path);
	struct dirent *entry;

	if (directory == NULL)
		return names;
	while ((entry = readdir(directory)) != NULL)
		if (entry->d_name[0] != '.')
			check(sl_add(names, text("%s", entry->d_name)), path);
	closedir(directory);
	return names;
}

static int
lock_jails(void)
{
	return check(open(JAILS ".lock", O_RDONLY | O_CREAT | O_EXLOCK | O_CLOEXEC, 0644), JAILS ".lock");
}

static char *
member_file(pid_t shepherd)
{
	return text(JAILS "/%s/" MEMBER "%d", job.jail, shepherd);
}

static bool
is_in_use(const char *name)
{
	StringList *files = list(text(JAILS "/%s", name));

	for (size_t i = 0; i < files->sl_cur; i++) {
		pid_t shepherd;

		if (sscanf(files->sl_str[i], MEMBER "%d", &shepherd) == 1 && shepherd > 0 && kill(shepherd, 0) == 0)
			return true;
	}
	return false;
}

static void
mount_in_jail(const char *type, const char *source, const char *path, int flags)
{
	char *target = text(JAILS "/%s/root%s", job.jail, strcmp(path, "/") == 0 ? "" : path);
	const char *options[] = { "fstype", type, "fspath", target, "from", source, "linrdlnk", "" };
	bool is_for_linux = strcmp(type, "fdescfs") == 0 && strcmp(path, "/dev/fd") != 0;
	struct iovec vector[nitems(options)];

	for (size_t i = 0; i < nitems(options); i++)
		vector[i] = (struct iovec){ __DECONST(char *, options[i]), strlen(options[i]) + 1 };
	check(nmount(vector, nitems(options) - (is_for_linux ? 0 : 2), flags), text("mount %s", path));
}

static void
repeat_mounts(void)
{
	StringList *seen = sl_init();
	struct statfs *mounts;
	int count = getmntinfo(&mounts, MNT_NOWAIT);

	if (count == 0)
		refuse("getmntinfo", strerror(errno));
	for (int i = 0; i < count; i++) {
		char *path = mounts[i].f_mntonname;
		const char *type = type_in_jail(path, mounts[i].f_fstypename);

		if (type == NULL || sl_find(seen, path) != NULL)
			continue;
		check(sl_add(seen, path), path);
		/* nullfs does not inherit these flags from the file system below it. */
		if (strcmp(type, "nullfs") == 0)
			mount_in_jail(type, path, path, mounts[i].f_flags & (MNT_RDONLY | MNT_NOSUID | MNT_NOEXEC));
		else
			mount_in_jail(type, type, path, 0);
	}
}

static void
mount_private_directories(void)
{
	char *private = text("/tmp/%s.XXXXXX", job.jail);

	if (mkdtemp(private) == NULL)
		refuse(private, strerror(errno));
	check(symlink(private, text(JAILS "/%s/private", job.jail)), "symlink");
	make_directory(text("%s/tmp", private), 01777);
	make_directory(text("%s/var-tmp", private), 01777);
	mount_in_jail("nullfs", text("%s/tmp", private), "/tmp", MNT_NOSUID);
	mount_in_jail("nullfs", text("%s/var-tmp", private), "/var/tmp", MNT_NOSUID);
	if (!within(job.tmpdir, "/tmp"))
		return;
	for (int end = sizeof("/tmp"); end <= (int)strlen(job.tmpdir); end++)
		if (job.tmpdir[end] == '/' || job.tmpdir[end] == '\0')
			make_directory(text("%s%.*s", private, end, job.tmpdir), 0755);
	mount_in_jail("nullfs", job.tmpdir, job.tmpdir, MNT_NOSUID);
}

static int
start_jail(void)
{
	/* From FreeBSD 15 on, execd could not signal what the shepherd starts without this. Before, it ends the list. */
	const char *signals = "allow.unprivileged_parent_tampering";
	int mib[CTL_MAXNAME], jid;
	size_t length = nitems(mib);

	if (sysctlnametomib(text("security.jail.param.%s", signals), mib, &length) < 0)
		signals = NULL;
	jid = jail_setv(JAIL_CREATE, "name", job.jail, "path", text(JAILS "/%s/root", job.jail), "persist", "true",
	    "host", "inherit", "ip4", "inherit", "ip6", "inherit", "sysvmsg", "new", "sysvsem", "new", "sysvshm", "new",
	    "enforce_statfs", "1", "allow.mlock", "true", signals, "true", NULL);
	if (jid < 0)
		refuse("jail", jail_errmsg);
	return jid;
}

static int
add_limit(const char *limit, long long amount)
{
	char *rule = text("jail:%s:%s=%lld", job.jail, limit, amount);

	return rctl_add_rule(rule, strlen(rule) + 1, NULL, 0);
}

static void
add_limits(void)
{
	if (add_limit("maxproc:deny", job.slots * PROCESSES_PER_SLOT) < 0) {
		if (errno != ENOSYS)
			refuse("rctl", strerror(errno));
		syslog(LOG_NOTICE, "%s has no rctl limits: loader.conf lacks kern.racct.enable=1", job.jail);
		return;
	}
	if (job.vmem != 0)
		check(add_limit("vmemoryuse:deny", job.vmem + job.slots * HELPERS_VMEM), "rctl");
	/* Denying resident memory would only make the job page forever. */
	if (job.rss != 0)
		check(add_limit("memoryuse:sigkill", job.rss + job.slots * HELPERS_RSS), "rctl");
}

static int
read_sysctl(const char *name)
{
	int value;
	size_t size = sizeof(value);

	check(sysctlbyname(name, &value, &size, NULL, 0), name);
	return value;
}

static void
pin_cpus(int jid)
{
	int count = MIN(read_sysctl("hw.ncpu"), CPU_SETSIZE), jobs[CPU_SETSIZE] = { 0 }, chosen[CPU_SETSIZE], cpu;
	StringList *others = list(JAILS);
	const char *line = "";
	cpuset_t set;

	for (size_t i = 0; i < others->sl_cur; i++) {
		FILE *cpus = fopen(text(JAILS "/%s/cpus", others->sl_str[i]), "r");

		if (cpus == NULL)
			continue;
		if (is_in_use(others->sl_str[i]))
			while (fscanf(cpus, "%d,", &cpu) == 1 && cpu >= 0 && cpu < count)
				jobs[cpu]++;
		fclose(cpus);
	}
	count = choose_cpus(job.slots, count, MAX(read_sysctl("kern.smp.threads_per_core"), 1), jobs, chosen);
	CPU_ZERO(&set);
	for (int i = 0; i < count; i++) {
		CPU_SET(chosen[i], &set);
		line = text("%s%d%c", line, chosen[i], i + 1 < count ? ',' : '\n');
	}
	check(cpuset_setaffinity(CPU_LEVEL_WHICH, CPU_WHICH_JAIL, jid, sizeof(set), &set), "cpuset");
	write_file(text(JAILS "/%s/cpus", job.jail), line);
}

static void
unmount_all(const char *root)
{
	struct statfs *mounts;

	/* By id, since looking a path up would wait for a hung server. */
	for (int i = getmntinfo(&mounts, MNT_NOWAIT) - 1; i >= 0; i--)
		if (within(mounts[i].f_mntonname, root))
			unmount(text("FSID:%d:%d", mounts[i].f_fsid.val[0], mounts[i].f_fsid.val[1]), MNT_FORCE | MNT_BYFSID);
}

/* Undoes as much as was made, and adds the private directory to trash. */
static int
remove_jail(const char *name, StringList *trash)
{
	char *directory = text(JAILS "/%s", name), *root = text("%s/root", directory), *rules = text("jail:%s", name);
	char private[PATH_MAX] = "";
	StringList *files;
	int jid = jail_getid(name);

	if (jid > 0)
		jail_remove(jid);
	rctl_remove_rule(rules, strlen(rules) + 1, NULL, 0);
	unmount_all(root);
	/* This fails while anything is mounted. The jail's files then stay, for the next sweep. */
	if (rmdir(root) < 0 && errno != ENOENT)
		return -1;
	if (readlink(text("%s/private", directory), private, sizeof(private) - 1) > 0)
		check(sl_add(trash, text("%s", private)), private);
	files = list(directory);
	for (size_t i = 0; i < files->sl_cur; i++)
		unlink(text("%s/%s", directory, files->sl_str[i]));
	return rmdir(directory);
}

/* A large /tmp takes long to delete, so this is done outside the lock. */
static void
empty_trash(StringList *trash)
{
	for (size_t i = 0; i < trash->sl_cur; i++) {
		char *command[] = { "/bin/rm", "-rf", trash->sl_str[i], NULL }, *environment[] = { NULL };
		pid_t rm;

		if (posix_spawn(&rm, command[0], NULL, NULL, command, environment) == 0)
			waitpid(rm, NULL, 0);
	}
}

static int
join_jail(StringList *trash)
{
	char *directory = text(JAILS "/%s", job.jail);
	int jid;

	/* cpus is written last, so it marks a finished jail. */
	if (access(text("%s/cpus", directory), F_OK) == 0 && is_in_use(job.jail)) {
		write_file(member_file(getpid()), "");
		if ((jid = jail_getid(job.jail)) < 0)
			refuse("jail", jail_errmsg);
		return jid;
	}
	if (access(directory, F_OK) == 0)
		check(remove_jail(job.jail, trash), "remove what an earlier task left");
	make_directory(JAILS, 0700);
	make_directory(directory, 0755);
	make_directory(text("%s/root", directory), 0755);
	write_file(member_file(getpid()), "");
	repeat_mounts();
	mount_private_directories();
	jid = start_jail();
	add_limits();
	pin_cpus(jid);
	return jid;
}

static void
wait_for_exit(pid_t process)
{
	int queue = check(kqueue(), "kqueue");
	struct kevent event;

	EV_SET(&event, process, EVFILT_PROC, EV_ADD, NOTE_EXIT, 0, NULL);
	if (kevent(queue, &event, 1, NULL, 0, NULL) < 0) {
		if (errno != ESRCH)
			refuse("kevent", strerror(errno));
		return;
	}
	while (kevent(queue, NULL, 0, &event, 1, NULL) < 0)
		if (errno != EINTR)
			refuse("kevent", strerror(errno));
}

static _Noreturn void
watch(pid_t shepherd)
{
	StringList *trash = sl_init(), *jails;
	int lock;

	is_watcher = true;
	setsid();
	chdir("/");
	closefrom(0);
	for (int standard = 0; standard < 3; standard++)
		open("/dev/null", O_RDWR);
	setproctitle("watch %d %s", shepherd, job.jail);
	wait_for_exit(shepherd);

	lock = lock_jails();
	unlink(member_file(shepherd));
	/* Sweeping them all also clears what a crash of the node left. */
	jails = list(JAILS);
	for (size_t i = 0; i < jails->sl_cur; i++)
		if (!is_in_use(jails->sl_str[i]))
			remove_jail(jails->sl_str[i], trash);
	close(lock);
	empty_trash(trash);
	exit(0);
}

int
main(int argc, char **argv)
{
	StringList *trash = sl_init();
	pid_t shepherd = getpid();
	mode_t mask = umask(022);
	FILE *config;
	int lock;

	if (argc < 2) {
		fputs("usage: job-jail SHEPHERD [ARGUMENT...]\n", stderr);
		return 2;
	}
	if ((config = fopen("config", "r")) == NULL || !read_job(config, &job))
		refuse("config", config == NULL ? strerror(errno) : "cannot make sense of the job's config file");
	fclose(config);

	/* The watcher comes first, so that it clears up a jail that is only half made. It is no child of the shepherd's. */
	if (check(rfork(RFPROC | RFFDG | RFNOWAIT), "start the jail's watcher") == 0)
		watch(shepherd);

	lock = lock_jails();
	check(setenv("SGE_JOB_JID", text("%d", join_jail(trash)), 1), "setenv");
	close(lock);
	empty_trash(trash);
	umask(mask);
	execv(argv[1], argv + 1);
	refuse(argv[1], strerror(errno));
}
