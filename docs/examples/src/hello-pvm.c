/* Starts a copy of itself on each node of the virtual machine, and prints where each ran. */
#include <pvm3.h>
#include <stdio.h>
#include <unistd.h>

int
main(void)
{
	struct pvmhostinfo *hosts;
	char node[256] = "";
	int count, kinds, task;

	if (pvm_parent() > 0) {
		gethostname(node, sizeof(node) - 1);
		pvm_initsend(PvmDataDefault);
		pvm_pkstr(node);
		pvm_send(pvm_parent(), 1);
		return pvm_exit();
	}
	if (pvm_config(&count, &kinds, &hosts) < 0)
		return 1;
	for (int i = 0; i < count; i++) {
		if (pvm_spawn("hello-pvm", NULL, PvmTaskHost, hosts[i].hi_name, 1, &task) != 1 || pvm_recv(task, 1) < 0)
			return 1;
		pvm_upkstr(node);
		printf("a task ran on %s\n", node);
	}
	return pvm_exit();
}
