// SPDX-License-Identifier: GPL-2.0
/* rdmastat check: the usual causes of a slow or dead RoCE port, each with a command. */
#include <infiniband/verbs.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "rdmastat.h"

/* This must come after net/if.h. */
#include <linux/if_bonding.h>

#define PCI_DIR "/sys/bus/pci/devices/"
#define CONFIGFS_DIR "/sys/kernel/config/rdma_cm/"
#define ENOUGH_MEMLOCK (1ULL << 30)
#define GIDS_PER_ADDRESS 2
#define ECN_BITS 2

struct checker {
	const struct options *options;
	const struct device *device;
	const struct port *port;
	DECLARE_LIST(struct finding, findings);
};

static void found(struct checker *checker, const char *name, const char *cause, const char *remedy)
{
	*list_append(checker->findings) = (struct finding){ checker->device, checker->port, name,
							    checked(strdup(cause)),
							    checked(strdup(remedy)) };
}

static double pci_number(const struct netdev *netdev, const char *file)
{
	char text[32];

	read_file(text, sizeof(text), PCI_DIR "%s/%s", netdev->function, file);
	return strtod(text, NULL);
}

static const char *link_remedy(const struct netdev *netdev)
{
	if (!netdev->ifindex)
		return "rdma link show";
	return text_of(netdev->up ? "ethtool %s" : "ip link set %s up", quoted(netdev->name));
}

static void check_links(struct checker *checker)
{
	const struct port *port = checker->port;

	if (why_down(port))
		found(checker, "port_down", why_down(port), link_remedy(upper_netdev(port)));
	for_each_member(member, port)
		if (port->active && !(member->up && member->carrier))
			found(checker, "member_down",
			      text_of("%s has no link", printable(member->name)),
			      link_remedy(member));
}

static void no_lag(struct checker *checker, const char *why, const char *remedy)
{
	found(checker, "no_lag",
	      text_of("%s is not a LAG: %s", printable(checker->port->bond.name), why), remedy);
}

static void check_lag(struct checker *checker)
{
	const struct port *port = checker->port;
	const char *bond = port->bond.name;

	if (!port->members.count || nldev_driver_id(checker->device) != DRIVER_MLX5)
		return;
	for_each(member, port->members) {
		if (is_same_card(member, &port->netdev))
			continue;
		no_lag(checker, text_of("%s is not a port of this card", printable(member->name)),
		       text_of("ip link set %s nomaster", quoted(member->name)));
		return;
	}
	if (port->members.count == 1 && port->left_out[0]) {
		no_lag(checker, text_of("the card's %s is not in it", printable(port->left_out)),
		       text_of("ip link set %s down && ip link set %s master %s",
			       quoted(port->left_out), quoted(port->left_out), quoted(bond)));
		return;
	}
	if (port->is_bond)
		return;
	if (port->bond.bond_mode != BOND_MODE_ACTIVEBACKUP &&
	    port->bond.bond_mode != BOND_MODE_XOR && port->bond.bond_mode != BOND_MODE_8023AD) {
		no_lag(checker, "its mode is not active-backup, balance-xor or 802.3ad",
		       text_of("ip link del %s && ip link add %s type bond mode 4 miimon 100",
			       quoted(bond), quoted(bond)));
		return;
	}
	for_each(member, port->members) {
		if (!pci_number(member, "sriov_numvfs"))
			continue;
		no_lag(checker,
		       text_of("%s has VFs, which must be unbound and in switchdev mode",
			       printable(member->name)),
		       text_of("echo 0 >" PCI_DIR "%s/sriov_numvfs", quoted(member->function)));
		return;
	}
	no_lag(checker, "the driver has not made one", "dmesg | grep -i mlx5");
}

static void check_members(struct checker *checker)
{
	const struct port *port = checker->port;
	int64_t fastest = 0;

	for_each_member(member, port)
		if (member->speed > fastest)
			fastest = member->speed;
	for_each_member(member, port) {
		if (member->speed != UNKNOWN && member->speed < fastest)
			found(checker, "unequal_speed",
			      text_of("%s has %s, and another member %s", printable(member->name),
				      with_prefix((double)member->speed, "b/s"),
				      with_prefix((double)fastest, "b/s")),
			      text_of("ethtool %s", quoted(member->name)));
		if (member->mtu != port->bond.mtu)
			found(checker, "unequal_mtu",
			      text_of("%s has an MTU of %u, and its bond %u",
				      printable(member->name), member->mtu, port->bond.mtu),
			      text_of("ip link set %s mtu %u", quoted(member->name),
				      port->bond.mtu));
	}
}

/* configfs shows a device's values only in a directory of its name, which root can make. */
static int default_tos(const struct checker *checker)
{
	const char *dir = text_of(CONFIGFS_DIR "%s", checker->device->name);
	bool made = !mkdir(dir, 0755);
	char text[32];
	int error = read_file(text, sizeof(text), "%s/ports/%u/default_roce_tos", dir,
			      checker->port->number);

	if (made)
		rmdir(dir);
	return error ? UNKNOWN : (uint8_t)strtoul(text, NULL, 10);
}

/* Without PFC on any priority, a network is lossy on purpose. */
static void check_pfc(struct checker *checker, const struct netdev *netdev)
{
	int tos, dscp, priority = 0;
	struct dcb dcb;

	dcb_read(netdev, &dcb);
	/* A VLAN's netdev has a map of its own for the priorities in its tags. */
	if (!dcb.pfc || (!dcb.trusts_dscp && checker->port->netdev.has_vlans))
		return;
	tos = checker->options->tos == UNKNOWN ? default_tos(checker) : checker->options->tos;
	if (tos == UNKNOWN)
		return;
	dscp = tos >> ECN_BITS;
	if (dcb.trusts_dscp)
		priority = dcb.priority_of[dscp] == UNKNOWN ? dscp / PRIORITIES :
							      dcb.priority_of[dscp];
	if (!(dcb.pfc >> priority & 1))
		found(checker, "no_pfc",
		      text_of("ToS %d has priority %d on %s, which has no PFC", tos, priority,
			      printable(netdev->name)),
		      text_of("dcb app replace dev %s dscp-prio %d:%d", quoted(netdev->name), dscp,
			      ffs(dcb.pfc) - 1));
}

static void check_gids(struct checker *checker)
{
	struct ibv_context *context = device_context(checker->device, NULL);
	struct ibv_port_attr attr;
	int unused = 0;

	if (!context || ibv_query_port(context, checker->port->number, &attr) ||
	    attr.gid_tbl_len <= GIDS_PER_ADDRESS)
		return;
	/* A table fills from its start. */
	for (int index = attr.gid_tbl_len - 1; index >= 0 && unused < GIDS_PER_ADDRESS; index--) {
		struct ibv_gid_entry entry;

		unused += !!ibv_query_gid_ex(context, checker->port->number, index, &entry, 0);
	}
	if (unused < GIDS_PER_ADDRESS)
		found(checker, "gid_table_full",
		      text_of("its %d GIDs are taken, so a new address gets none",
			      attr.gid_tbl_len),
		      text_of("ip address show dev %s", quoted(upper_netdev(checker->port)->name)));
}

/* A lane carries a little less than a bit for each transfer. */
static void check_pcie(struct checker *checker)
{
	const struct port *port = checker->port;
	const struct netdev *netdev = &port->netdev;
	double lanes = pci_number(netdev, "current_link_width");
	double rate = pci_number(netdev, "current_link_speed");
	double most = pci_number(netdev, "max_link_width") * pci_number(netdev, "max_link_speed");
	int64_t speed = port_speed(port);

	if (lanes * rate > 0 && lanes * rate < most && lanes * rate * 1e9 < (double)speed)
		found(checker, "narrow_pcie",
		      text_of("its PCIe slot, x%g at %g GT/s, carries less than %s", lanes, rate,
			      with_prefix((double)speed, "b/s")),
		      text_of("lspci -vv -s %s", quoted(netdev->function)));
}

static void check_errors(struct checker *checker)
{
	for_each(counter, checker->port->counters) {
		struct counter errors = without_flushes(checker->port, counter);

		if (errors.rise && is_fault(&errors))
			found(checker, "rising_errors",
			      text_of("%s rose by %" PRIu64 " in %g s", printable(errors.name),
				      errors.rise, checker->options->interval),
			      text_of("rdmastat watch %s", quoted(checker->device->name)));
	}
}

static void check_memlock(struct checker *checker)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct caps[_LINUX_CAPABILITY_U32S_3] = {};
	struct rlimit limit;

	syscall(SYS_capget, &header, caps);
	if (!(caps->effective & CAP_TO_MASK(CAP_IPC_LOCK)) && !getrlimit(RLIMIT_MEMLOCK, &limit) &&
	    limit.rlim_cur < ENOUGH_MEMLOCK)
		found(checker, "low_memlock",
		      text_of("a program can register only %s of memory",
			      with_prefix((double)limit.rlim_cur, "B")),
		      limit.rlim_max < ENOUGH_MEMLOCK ?
			      "sudo prlimit --pid $$ --memlock=unlimited" :
			      "ulimit -l hard");
}

static void check_port(struct checker *checker)
{
	const struct port *port = checker->port;

	check_links(checker);
	/* The rest is the card's, which its representors' ports would only repeat. */
	if (port != checker->device->ports.items && !port->counters.count)
		return;
	check_lag(checker);
	check_members(checker);
	for_each_member(member, port)
		check_pfc(checker, member);
	if (!port->is_bond && port->netdev.ifindex)
		check_pfc(checker, &port->netdev);
	check_gids(checker);
	check_pcie(checker);
	check_errors(checker);
}

void check(const struct options *options)
{
	struct checker checker = { options };
	struct sample sample;

	sample_take_twice(&sample, options, WITH_SPEED | WITH_COUNTERS);
	if (!sample.devices.count)
		found(&checker, "no_device", "there is no RDMA device", "modprobe mlx5_ib");
	check_memlock(&checker);
	for_each(device, sample.devices) {
		checker.device = device;
		for_each(port, device->ports) {
			checker.port = port;
			check_port(&checker);
		}
	}

	if (options->format == FORMAT_JSON)
		json_print_findings(checker.findings.items, checker.findings.count);
	else
		text_print_findings(checker.findings.items, checker.findings.count);
	flush_output();
	exit(checker.findings.count ? EXIT_FINDINGS : EXIT_SUCCESS);
}
