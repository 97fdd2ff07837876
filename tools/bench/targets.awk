# SPDX-License-Identifier: GPL-2.0
#
# After report.awk's tables: whether the run has met each target that it measured

function target(title, value, relation, bound) {
	if (value)
		printf "%-66s %8s %2s %-5s %s\n", title, figure(value), relation, bound,
		       (relation == ">=" ? value >= bound : value <= bound) ? "met" : "MISSED"
}

# Of the two, or the one that was measured
function least(a, b) {
	return !b || (a && a < b) ? a : b
}

function most(a, b) {
	return a > b ? a : b
}

function lead(work, title, bound) {
	target(title ", times faster", least(gain(0, work), gain(200, work)), ">=", bound)
}

function growth(latency, large, small) {
	return ratio(median("distro", latency, "ours", large), median("distro", latency, "ours", small))
}

function leads(    six, i, product) {
	product = 1
	for (i = split("open pd cq mr_4k mr_2m qp", six); i; i--)
		product *= gain(200, six[i])
	target("Six objects at 200 us, geometric mean of times faster", product ^ (1 / 6), ">=", 3)
	lead("job_1000_1", "A job's start", 2)
	lead("job_1000_4", "A job's start from four threads", 2)
	lead("job_exit_1000", "A job's exit", 10)
	lead("cm_1000", "1,000 connections", 3)
	lead("nvme_connect_8", "NVMe's connect", 2)
	lead("reg_small_4096_1", "Registering 4 GiB", 1.5)
	lead("reg_small_4096_4", "Registering 4 GiB from four threads", 1.5)
	lead("query_port", "ibv_query_port", 20)
	lead("counters", "Counters", 3)
	lead("load", "modprobe", 2)
	target("Summary of 100,000, over that of 10", growth(0, "summary_100000", "summary_10"), "<=", 1.2)
	target("Port speed, over the cheapest other ioctl",
	       most(growth(0, "query_speed", "query_port"), growth(0, "query_speed", "query_gid")), "<=", 1.5)
}

# No row is slower than stock, or costs over 12 times as much at 10 times the size.
function other_rows(latency,    i, work, name) {
	for (i = 1; i <= num_works; i++) {
		work = works[i]
		name = work " at " latency " us, "
		if (gain(latency, work) < 1)
			target(name "times faster", gain(latency, work), ">=", 1)
		if (growth(latency, work, tenths[work]) > 12)
			target(name "over a tenth of it", growth(latency, work, tenths[work]), "<=", 12)
	}
}

function share_of_memcpy(title, work, bound) {
	target(title ", percent of memcpy",
	       100 * ratio(path_time("ours", "memcpy_64k"), path_time("ours", work)), ">=", bound)
}

function slowdown(side,    paths, i, worst) {
	for (i = split("write_64k read_64k ib_write_bw write_64_batch", paths); i; i--)
		worst = most(worst, ratio(path_time(side, paths[i]), path_time("ours", paths[i])))
	return worst
}

function path_targets() {
	share_of_memcpy("64 KiB writes", "write_64k", 50)
	share_of_memcpy("64 KiB reads", "read_64k", 50)
	share_of_memcpy("ib_write_bw", "ib_write_bw", 35)
	target("The worst slowdown through the switch", slowdown("switch"), "<=", 1.25)
	target("The worst slowdown with 10,000 idle QPs", slowdown("idle"), "<=", 1.25)
	target("The worst slowdown on a busy host", slowdown("busy"), "<=", 3)
	target("An idle model, percent of a core", path_time("idle", "model_ppm") / 1e4, "<=", 1)
}

END {
	print "\nTargets"
	leads()
	other_rows(0)
	other_rows(200)
	path_targets()
}
